/* Cuts each thread's time into intervals, and says what it did in each. */
#pragma once

#include "grm/merge/merge.h"
#include "grm/tables/calls.h"

/* A block at one site; or the time outside all blocks that leads up to it. */
struct activity {
    uint32_t index;
    const struct name *name, *site;
    enum call_class class;
    bool is_gap, starts_unseen_work;
    bool is_immediate;    /* as MPI_Ibcast is: it only starts its work */
    struct activity *gap; /* that leads up to it, once there has been one */
};

typedef void interval_visitor(void *context, const struct trace_thread *thread,
                              const struct activity *activity, int64_t from, int64_t to);

struct track {
    const struct trace_thread *thread; /* NULL before its first event */
    int64_t time;                      /* up to which its intervals have been given */
    ARRAY(struct activity *) stack;
};

enum { ACTIVITY_CACHE_SIZE = 1024 };

/* Start with it zeroed but for the first three. */
struct timeline {
    struct trace *trace;
    interval_visitor *visit;
    void *context;
    ARRAY(struct track) tracks; /* by thread index */
    ARRAY(struct activity *) activities;
    struct map by_place;
    struct activity *cache[ACTIVITY_CACHE_SIZE];
};

/* False if memory ran out. */
bool timeline_add(struct timeline *timeline, const struct event *event);
/* Gives the intervals that are still open, up to the last news of their threads. It changes
 * nothing. */
void timeline_visit_rest(struct timeline *timeline, interval_visitor *visit, void *context);
void timeline_free(struct timeline *timeline);

/* NULL outside any block. */
static inline struct activity *track_innermost(const struct track *track)
{
    return track->stack.count ? track->stack.items[track->stack.count - 1] : NULL;
}
