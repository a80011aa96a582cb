/* What the farm's own files call in each other. */
#pragma once

#include "common/base/map.h"
#include "grid/farm/farm.h"

struct farm {
    const struct farm_terms *terms;
    struct list waiting, running;
    size_t waiting_count, running_count, succeeded, failed;
    struct map tasks, computations;
    bool is_paused;
    struct event *placing;
};

extern struct farm farm;

struct computation {
    uint32_t number;
    struct list tasks;
    size_t count, arrived;
    bool is_ending; /* so the end of a task that was missing lets nobody pass */
};

/* farm.c */
/* Takes the first that waits. The caller gives it a child or a slot, and then calls task_begin().
 */
struct task *farm_take_waiting(const char *host);
/* Its engine is lost, or has failed it. */
void task_run_again(struct task *task);

/* task.c */
void task_begin(struct task *task);
/* From whatever runs it, and to that. */
void task_receive(struct task *task, struct packet packet);
void task_send(struct task *task, struct packet packet);

/* callers.c */
void callers_receive(struct task *task, struct packet packet);
void callers_drop(struct task *task);
/* Lets its tasks go on if all of them have arrived. */
void barrier_review(struct computation *group);

/* crew.c */
int crew_start(const char *work, struct error *err);
void crew_stop(void);
/* Asks engines for as many places as are wanted. */
void crew_place(void);
void crew_pause(bool paused);
/* Why tasks wait, or stand still; or NULL if they only wait for others of this farm. */
const char *crew_reason(void);
void slot_send(struct slot *slot, struct packet packet);
int64_t slot_disk(const struct slot *slot);
void slot_release(struct slot *slot);

/* report.c */
/* Returns the work's name. */
const char *report_start(struct error *err);
void report_end_of(const struct task *task, int status);
void report_stop(bool is_cancelled);
