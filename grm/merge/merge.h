/* Merges the events of all threads into one stream. Only the frames that overlap the present moment
 * are in memory. */
#pragma once

#include "common/base/heap.h"
#include "common/base/prefetch.h"
#include "grm/merge/event_reader.h"

/* Each thread's own order always holds. The less else is asked for, the faster the merge. */
enum merge_order {
    MERGE_BY_TIME,
    /* A thread runs ahead of the others until an event reaches to them. That one comes after all
     * that are earlier, so blocks, messages and waits come out as they do by time. */
    MERGE_BY_CAUSE,
    MERGE_BY_THREAD,
};

/* Start with it zeroed but for `reader.trace` and `order`. It must not move once it is in use. */
struct merge {
    struct event_reader reader;
    enum merge_order order;
    size_t frames_seen;
    heap frames;    /* not yet ordered, by their first time */
    heap runs;      /* by their next time; the first one's key lags while it has its turn */
    int64_t unread; /* the first time in the frames that are not yet taken */
    int64_t time;   /* the latest that was given out */
    int64_t slack;  /* how far an event may be behind that and not count as late; 0 until one is put
                       back */
    struct {
        struct event_run *run;
        int64_t delay;   /* of its thread, which the next two are less */
        int64_t rival;   /* the next time of any other */
        int64_t horizon; /* from where events may be missing */
        int free_reach;  /* an event of less may pass the rival */
    } turn;
};

/* Whether there are so many threads that each has left the cache by its next turn. */
static inline bool merge_is_wide(const struct merge *merge)
{
    return merge->runs.count > 100;
}

/* Starts a turn with at least one event. Returns as merge_next() does. */
int merge_turn(struct merge *merge, struct error *err);

/* Returns 1 with an event, 0 if there is none before the trace's watermark, or -1. */
static inline int merge_next(struct merge *merge, struct event *event, struct error *err)
{
    const struct event_run *run = merge->turn.run;

    if (!run || run->row == run->end ||
        (run->row->time >= merge->turn.rival &&
         (run->row->time >= merge->turn.horizon || merge->order == MERGE_BY_TIME ||
          (int)run->row->shape->reach >= merge->turn.free_reach))) {
        int status = merge_turn(merge, err);

        if (status <= 0)
            return status;
    }
    __builtin_prefetch(merge->turn.run->row + (merge_is_wide(merge) ? 3 : 16));
    *event = event_at(merge->turn.run, merge->turn.run->row++);
    event->time += merge->turn.delay;
    event->late = merge->order == MERGE_BY_TIME && event->time + merge->slack < merge->time;
    merge->time = MAX(merge->time, event->time);
    return 1;
}

/* Leaves out some of the next events of the thread that gave the last one. */
static inline void merge_skip_run(struct merge *merge)
{
    merge->turn.run->row = merge->turn.run->end;
}

/* Takes back the last event, to give it again as its thread's `delay` and `held_until` now allow.
 */
void merge_put_back(struct merge *merge, int64_t slack);
/* Changes `held_until` of a thread that has had an event put back. */
void merge_hold(struct merge *merge, struct trace_thread *thread, int64_t until);

void merge_free(struct merge *merge);
