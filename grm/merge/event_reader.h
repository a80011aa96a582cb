/* Reads the frames of Event that are ordered from it. Other cores decode them meanwhile. */
#pragma once

#include "common/base/pool.h"
#include "grm/merge/event_frame.h"

enum { READ_AHEAD = 6 };

struct frame_order {
    struct task task;
    const struct trace *trace;
    struct frame_place place;
    size_t number;
    struct event_frame *frame;
    struct batch batch;
    int status;
    struct error err;
};

/* Start with it zeroed but for `trace`, which it borrows. It must not move once it is in use. */
struct event_reader {
    struct trace *trace;
    struct map threads; /* by the numbers of process and thread */
    struct frame_order orders[READ_AHEAD];
    size_t ordered, taken;
    ARRAY(struct event_frame *) frames; /* one whose runs are all done is used again */
};

static inline size_t event_reader_pending(const struct event_reader *reader)
{
    return reader->ordered - reader->taken;
}

/* Fewer than READ_AHEAD must be pending. False if memory ran out. */
bool event_reader_order(struct event_reader *reader, size_t number);
/* The earliest time in the frames that are pending; INT64_MAX for none. */
int64_t event_reader_first_time(const struct event_reader *reader);
/* Gives the frame that was ordered first. It is the caller's until that has counted its `runs_left`
 * down to 0. */
struct event_frame *event_reader_take(struct event_reader *reader, size_t *number,
                                      struct error *err);
void event_reader_free(struct event_reader *reader);
