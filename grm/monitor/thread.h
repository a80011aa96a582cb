/* Reads one ring, and turns its records into rows of Event. */
#pragma once

#include "grm/monitor/process.h"

struct open_block {
    struct point *point;
    int64_t start;
    size_t hidden_outside; /* the thread's `hidden` when it began */
};

struct thread {
    struct process *process;
    struct ring *ring;
    size_t tail, head;                   /* offsets in the arena */
    uint32_t released, released_at_head; /* chunks read: by now, and when `head` last moved */
    bool unsettled;                      /* at the last look it was in the middle of an event */
    bool broken;                         /* the ring held nonsense, and is read no more */

    int32_t number;
    int64_t time;     /* of the last row */
    int64_t complete; /* all its rows up to this time have been made */
    struct stretch stretch;
    size_t first_row; /* of those in the present frame that lack Process, Rank and Thread */
    ARRAY(struct open_block) stack;
    size_t too_deep; /* blocks beyond the stack's limit */
    size_t hidden;   /* blocks inside the innermost one that have begun, but have no row */
    uint64_t lost_reported;
    bool state_changed, state_published;

    /* Failed polls that follow each other closely make one block, whose end is not known yet. */
    struct {
        int64_t count, end, outside;
    } polls;
};

/* False for a ring that was never set up, whatever the header counts. */
bool thread_init(struct thread *thread, struct process *process, size_t ring);
void thread_free(struct thread *thread);

/* These are the steps of their namesakes in process.h. */
void thread_look(struct thread *thread);
int64_t thread_drain(struct thread *thread, int64_t horizon, bool *more);
void thread_publish_state(struct thread *thread);
void thread_end(struct thread *thread);

/* Adds a row for lost events. */
void thread_lose(struct thread *thread, uint64_t count);
void thread_note_hold(struct thread *thread, int64_t start, int64_t end);
