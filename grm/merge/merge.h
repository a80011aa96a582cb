/* Merges the events of all threads into one stream, in order of time. Only the frames that overlap
 * the present moment are in memory. */
#pragma once

#include "common/base/heap.h"
#include "grm/merge/trace.h"

struct trace_thread {
    size_t index; /* counted from 0 in order of appearance */
    struct trace_process *process;
    int64_t number;
};

/* Valid until the next event is asked for. */
struct event {
    int64_t time;
    enum event_kind kind;
    const struct trace_thread *thread;
    const struct name *name, *site;
    bool late; /* it came after later events had been given out */
    const struct batch *batch;
    size_t row;
};

/* Takes one of Event's integer columns. NONE for NULL. */
static inline int64_t event_integer(const struct event *event, size_t column)
{
    const struct vector *vector = batch_vector(event->batch, column);

    return vector->present[event->row] ? vector->words[event->row] : NONE;
}

static inline int64_t event_rank(const struct event *event)
{
    int64_t rank = event_integer(event, Event_Rank);

    return rank == NONE ? event->thread->process->rank : rank;
}

/* The Value of a row that counts something. */
static inline int64_t event_count(const struct event *event, int64_t otherwise)
{
    struct value value = batch_value(event->batch, Event_Value, event->row);

    return value.type && value.real >= 0 && value.real < 0x1p62 ? (int64_t)value.real : otherwise;
}

/* Start with it zeroed but for `trace`, which it borrows. */
struct merge {
    struct trace *trace;
    struct map threads;
    size_t frames_seen;
    heap frames; /* not yet read, by their first time */
    heap runs;   /* of one thread's events, by their next time */
    ARRAY(struct loaded_frame *) loaded;
    bool started;
    bool by_thread; /* set it if only each thread's own order matters, which is faster */
    int64_t time;
};

/* Returns 1 with an event, 0 if there is none before the trace's watermark, or -1. */
int merge_next(struct merge *merge, struct event *event, struct error *err);
void merge_free(struct merge *merge);
