/* One traced process, as its local monitor sees it. */
#pragma once

#include "grm/monitor/points.h"
#include "grm/monitor/timebase.h"
#include "grm/trace/arena.h"

struct process {
    struct output *output;
    struct points *all_points;
    const struct timebase *timebase;
    int64_t number;
    int pidfd;
    pid_t pid; /* as the monitor sees it, which in a container is not what the process does */
    char *base;
    struct arena_header *shared;
    struct arena_layout layout;
    struct arena_header fixed; /* a copy, for the fields that never change */

    int64_t world, start;
    int32_t rank;
    enum process_status status;
    bool announced, gone; /* gone: it can write no more */
    bool exiting, is_held;
    bool has_news;    /* since its end was published */
    int64_t farewell; /* how many frames must leave the host before it may exit; 0 for none yet */
    uint64_t lost, balance, ringless_lost;
    size_t definitions_read;
    ARRAY(struct point *) points;
    ARRAY(struct thread) threads; /* one for each ring */
};

/* Takes over both descriptors. */
struct process *process_attach(int memfd, int pidfd, struct error *err);
void process_free(struct process *process);

/* A sweep has three steps. The first notes how far each ring is filled; a clock sample follows. */
void process_look(struct process *process);
/* Turns those records into rows. No unseen event is earlier than `horizon` unless a thread says
 * so; returns the time up to which this process's rows are complete. Sets *more if it stopped
 * early, to be fair to the others. */
int64_t process_drain(struct process *process, int64_t horizon, bool *more);
/* Publishes what changed in what its threads are doing. */
void process_publish_state(struct process *process);

/* Marks in each of its threads that it stood still. */
void process_note_hold(struct process *process, int64_t start, int64_t end);

/* Publishes its last row, once its rings are drained. */
void process_end(struct process *process, enum process_status status, int64_t now);
/* Tells a process that is waiting to exit that its events have left the host. */
void process_confirm_delivery(struct process *process);

static inline struct value value_of_small(int32_t small)
{
    return small == RECORD_NONE ? value_null() : value_integer(small);
}
