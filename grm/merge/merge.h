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

/* A frame's columns are turned into these, so that following a thread reads one cache line for an
 * event, not one for each column. */
struct event_row {
    int64_t time, comm, bytes, request; /* NONE for NULL */
    const struct name *name, *site;
    int32_t peer, tag;
    uint8_t kind;
    bool has_peer, has_tag, has_rest;
};

/* What few events have. */
struct event_rest {
    double value; /* NaN for NULL */
    int64_t outside;
};

/* Valid until the next event is asked for. */
struct event {
    int64_t time;
    enum event_kind kind;
    const struct trace_thread *thread;
    const struct name *name, *site;
    bool late;    /* it came after later events had been given out */
    int64_t rank; /* its own, which may be NONE */
    const struct event_row *row;
    const struct event_rest *rest;
};

static inline int64_t event_rank(const struct event *event)
{
    return event->rank == NONE ? event->thread->process->rank : event->rank;
}

/* Takes one of Event's integer columns. NONE for NULL. */
static inline int64_t event_integer(const struct event *event, size_t column)
{
    const struct event_row *row = event->row;

    switch (column) {
    case Event_Process:
        return event->thread->process->number;
    case Event_Rank:
        return event_rank(event);
    case Event_Thread:
        return event->thread->number;
    case Event_TimeNs:
        return row->time;
    case Event_Peer:
        return row->has_peer ? row->peer : NONE;
    case Event_Tag:
        return row->has_tag ? row->tag : NONE;
    case Event_Comm:
        return row->comm;
    case Event_Bytes:
        return row->bytes;
    case Event_Request:
        return row->request;
    default:
        return row->has_rest ? event->rest->outside : NONE;
    }
}

/* Takes any column but Job. */
static inline struct value event_value(const struct event *event, size_t column)
{
    if (column == Event_Value)
        return event->row->has_rest ? value_real(event->rest->value) : value_null();
    if (column == Event_Name || column == Event_Site)
        return value_of_name(column == Event_Name ? event->name : event->site);
    return column == Event_Kind ? value_text(event_kind_names[event->kind])
                                : value_unless_none(event_integer(event, column));
}

/* The Value of a row that counts something. */
static inline int64_t event_count(const struct event *event, int64_t otherwise)
{
    struct value value = event_value(event, Event_Value);

    return value.type && value.real >= 0 && value.real < 0x1p62 ? (int64_t)value.real : otherwise;
}

typedef ARRAY(const struct name *) name_list;

/* Start with it zeroed but for `trace`, which it borrows. */
struct merge {
    struct trace *trace;
    struct map threads;
    size_t frames_seen;
    heap frames; /* not yet read, by their first time */
    heap runs;   /* of one thread's events, by their next time */
    ARRAY(struct loaded_frame *) loaded;
    struct batch batch; /* these four are of the frame that is being loaded */
    name_list names, sites;
    ARRAY(enum event_kind) kinds;
    bool started;
    bool by_thread; /* set it if only each thread's own order matters, which is faster */
    int64_t time;
};

/* Returns 1 with an event, 0 if there is none before the trace's watermark, or -1. */
int merge_next(struct merge *merge, struct event *event, struct error *err);
void merge_free(struct merge *merge);
