/* An event, as the readers of a trace see it. */
#pragma once

#include "grm/merge/trace.h"

struct trace_thread {
    size_t index; /* counted from 0 in order of appearance */
    struct trace_process *process;
    int64_t number;
    int64_t delay, held_until; /* see causality.h */
};

/* Whose earlier events must be known to make sense of this one, besides its own thread's. */
enum event_reach { REACH_THREAD, REACH_PROCESS, REACH_JOB };

/* What many events have in common. */
struct event_shape {
    enum event_kind kind;
    enum event_reach reach;
    const struct name *name, *site;
    int64_t peer, tag, comm, bytes; /* NONE for NULL */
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
    bool late; /* it came after later events had been given out */
    const struct trace_thread *thread;
    const struct name *name, *site;
    int64_t rank, request; /* NONE for NULL; the rank is the event's own */
    const struct event_shape *shape;
    const struct event_rest *rest; /* may be NULL */
};

static inline int64_t event_rank(const struct event *event)
{
    return event->rank == NONE ? event->thread->process->rank : event->rank;
}

/* Whether frames of its host went missing before it. */
static inline bool event_follows_gap(const struct event *event)
{
    return event->thread->process->monitor && event->time > event->thread->process->monitor->gap;
}

/* Takes one of Event's integer columns. NONE for NULL. */
static inline int64_t event_integer(const struct event *event, size_t column)
{
    switch (column) {
    case Event_Process:
        return event->thread->process->number;
    case Event_Rank:
        return event_rank(event);
    case Event_Thread:
        return event->thread->number;
    case Event_TimeNs:
        return event->time;
    case Event_Peer:
        return event->shape->peer;
    case Event_Tag:
        return event->shape->tag;
    case Event_Comm:
        return event->shape->comm;
    case Event_Bytes:
        return event->shape->bytes;
    case Event_Request:
        return event->request;
    default:
        return event->rest ? event->rest->outside : NONE;
    }
}

/* Takes any column but Job. */
static inline struct value event_value(const struct event *event, size_t column)
{
    if (column == Event_Value)
        return event->rest ? value_real(event->rest->value) : value_null();
    if (column == Event_Name || column == Event_Site)
        return value_of_name(column == Event_Name ? event->name : event->site);
    return column == Event_Kind ? value_text(event_kind_names[event->kind])
                                : value_unless_none(event_integer(event, column));
}

/* The Value of a row that counts something. */
static inline int64_t event_count(const struct event *event, int64_t otherwise)
{
    double value = event->rest ? event->rest->value : -1;

    return value >= 0 && value < 0x1p62 ? (int64_t)value : otherwise;
}

/* How long its thread stood still for a collection from then on; mostly 0. */
static inline int64_t event_held(const struct event *event)
{
    return event->kind == EVENT_STALL && event->name ? event_count(event, 0) : 0;
}
