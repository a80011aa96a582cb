/* A frame of Event, turned from columns into rows, so that following a thread reads one cache line
 * for an event and not one for each column. A frame's patterns become its shapes. */
#pragma once

#include "grm/merge/event.h"

struct event_row {
    int64_t time, request;
    const struct event_shape *shape;
};

struct thread_numbers {
    int64_t process, thread;
};

/* Rows of one thread that lie together, in order of time. */
struct event_run {
    const struct event_row *row, *end;
    struct event_frame *frame;
    int64_t rank;
    union {
        struct thread_numbers owner;       /* as it is decoded */
        const struct trace_thread *thread; /* once a reader has found that */
    };
};

union meaning {
    const struct name *name;
    enum event_kind kind;
};

/* Start with it zeroed. Decoding into it again reuses its memory. */
struct event_frame {
    ARRAY(struct event_shape) shapes;
    ARRAY(struct event_row) rows;
    ARRAY(struct event_rest) rests; /* for each row, or none at all */
    ARRAY(struct event_run) runs;
    ARRAY(union meaning) meanings; /* of the codes of one column */
    size_t runs_left;              /* for the caller */
};

/* Does most of the work, and touches nothing that is shared. The shapes get no texts yet. */
int event_frame_decode(struct event_frame *frame, struct frame *stored, struct batch *batch,
                       struct error *err);
/* Fills those in from the same batch, with the trace's names. */
int event_frame_name(struct event_frame *frame, struct batch *batch, struct trace *trace,
                     struct error *err);
void event_frame_free(struct event_frame *frame);

static inline struct event event_at(const struct event_run *run, const struct event_row *row)
{
    const struct event_frame *frame = run->frame;
    const struct event_shape *shape = row->shape;

    return (struct event){
        row->time,   shape->kind,
        false,       run->thread,
        shape->name, shape->site,
        run->rank,   row->request,
        shape,       frame->rests.count ? frame->rests.items + (row - frame->rows.items) : NULL};
}
