/* The tasks of one submitter or dispatcher, which run here or on engines. There is one farm in a
 * process, in its event loop. */
#pragma once

#include "common/base/list.h"
#include "grid/farm/cargo.h"
#include "grid/farm/echo.h"
#include "grid/farm/errand.h"

struct task {
    uint32_t computation, number;
    struct backlog kept; /* for its listener's own use; it is freed with the task */

    /* The rest is the farm's. */
    struct buffer words; /* as fields */
    struct computation *group;
    struct list in_group, in_state;
    struct child *child; /* while it runs, it has one of these two */
    struct slot *slot;
    struct lane *lane;
    char host[HOST_NAME_MAX + 1];
    int64_t started, attempts, failures;

    struct backlog input, results;
    int64_t input_sent, input_taken;
    bool input_has_ended, input_is_closed;
    struct echo echo;

    struct list callers; /* at its door */
    bool has_arrived, is_at_door;
    int64_t barriers, barriers_to_repeat; /* that it has passed at its door */
};

/* None of them may add or end a task. */
struct farm_listener {
    void (*output)(struct task *task, const char *bytes, size_t size);
    /* It has run again, and said something else: its output so far does not count. */
    void (*restart)(struct task *task);
    /* `why` is NULL unless it could not be run, or its files could not be brought back. */
    void (*done)(struct task *task, int status, const char *why);
    void (*barrier)(uint32_t computation); /* these two may be NULL */
    void (*input_sent)(struct task *task);
};

struct farm_terms {
    struct farm_listener listener;
    int64_t count;               /* of its tasks, if that is known */
    const struct member *member; /* NULL to run them here, */
    size_t jobs;                 /* this many at once */

    struct needs needs; /* 0 for what an engine gives a task of that many cores */
    const char *architecture, *trusted, *command;
    int64_t max_price;
    struct cargo cargo;
    struct errand_terms errands;
};

int farm_start(const struct farm_terms *terms, struct error *err);
/* Ends whatever is left, as cancelled. */
void farm_stop(void);

/* `words` are the command's, as fields of text. */
struct task *farm_add(uint32_t computation, uint32_t number, struct fields words,
                      struct error *err);
struct task *farm_find(uint32_t computation, uint32_t number);
/* The first of that computation's tasks, and the one after a task; or NULL. */
struct task *farm_first_of(uint32_t computation);
struct task *farm_next(const struct task *task);
size_t farm_count(void);
void farm_end_inputs(void);
/* Kills that computation's tasks. */
void farm_terminate(uint32_t computation);
/* Leaves the tasks' output unread meanwhile, and starts none. */
void farm_pause(bool paused);

/* It never waits for the task. */
int task_feed(struct task *task, const char *bytes, size_t size, struct error *err);
void task_end_input(struct task *task);
/* At its computation's barrier. */
void task_arrive(struct task *task);
/* Stops it if it runs, tells the listener, and frees it. */
void task_end(struct task *task, int status, const char *why);
