#include "grm/merge/event_reader.h"

/* A smaller frame is decoded sooner than another thread wakes. */
enum { LEAST_OFFERED_SIZE = 2048 };

static struct event_frame *obtain_idle_frame(struct event_reader *reader)
{
    for (size_t i = 0; i < reader->frames.count; i++)
        if (!reader->frames.items[i]->runs_left)
            return reader->frames.items[i];

    struct event_frame *frame = calloc(1, sizeof *frame);
    if (frame && ARRAY_PUSH(reader->frames, frame))
        return frame;
    free(frame);
    return NULL;
}

static void decode(struct task *task)
{
    struct frame_order *order = (struct frame_order *)task;
    struct frame *stored = trace_read_frame(order->trace, order->place, &order->err);

    order->status =
        stored ? event_frame_decode(order->frame, stored, &order->batch, &order->err) : -1;
    frame_release(stored);
}

bool event_reader_order(struct event_reader *reader, size_t number)
{
    struct frame_order *order = &reader->orders[reader->ordered % READ_AHEAD];

    if (!(order->frame = obtain_idle_frame(reader)))
        return false;
    order->frame->runs_left = 1;
    order->task.run = decode;
    order->trace = reader->trace;
    order->place = reader->trace->places[TABLE_Event].items[number];
    order->number = number;
    reader->ordered++;
    if (order->place.size >= LEAST_OFFERED_SIZE)
        pool_offer(&order->task);
    return true;
}

int64_t event_reader_first_time(const struct event_reader *reader)
{
    int64_t first = INT64_MAX;

    for (size_t i = reader->taken; i < reader->ordered; i++)
        first = MIN(first, place_first_time(&reader->orders[i % READ_AHEAD].place));
    return first;
}

static bool find_thread(struct event_reader *reader, struct event_run *run)
{
    struct trace_thread *thread =
        map_obtain(&reader->threads, &run->owner, sizeof run->owner, sizeof *thread);

    if (thread && !thread->process)
        *thread = (struct trace_thread){reader->threads.count - 1,
                                        trace_process(reader->trace, run->owner.process),
                                        run->owner.thread, .held_until = NONE};
    if (!thread || !thread->process)
        return false;
    thread->process->threaded |= thread->number != 0;
    run->thread = thread;
    return true;
}

static void correct_times(struct event_frame *frame, size_t rows, const struct clock_fit *clock)
{
    struct clock_piece piece = {0};

    for (struct event_row *row = frame->rows.items; row < frame->rows.items + rows; row++) {
        if (row->time < piece.from || row->time >= piece.to)
            piece = clock_fit_piece(clock, row->time);
        row->time = clock_piece_correct(&piece, row->time);
    }
}

struct event_frame *event_reader_take(struct event_reader *reader, size_t *number,
                                      struct error *err)
{
    struct frame_order *order = &reader->orders[reader->taken++ % READ_AHEAD];
    struct event_frame *frame = order->frame;

    pool_await(&order->task);
    *number = order->number;
    frame->runs_left = 0;
    if (order->status < 0) {
        *err = order->err;
        return NULL;
    }
    if (event_frame_name(frame, &order->batch, reader->trace, err) < 0)
        return NULL;
    for (size_t i = 0; i < frame->runs.count; i++) {
        if (!find_thread(reader, &frame->runs.items[i])) {
            error_no_memory(err);
            return NULL;
        }
    }
    if (order->place.host->clock.knots.count)
        correct_times(frame, order->batch.rows, &order->place.host->clock);
    frame->runs_left = frame->runs.count;
    return frame;
}

void event_reader_free(struct event_reader *reader)
{
    for (size_t i = reader->taken; i < reader->ordered; i++)
        pool_withdraw(&reader->orders[i % READ_AHEAD].task);
    for (size_t i = 0; i < READ_AHEAD; i++)
        batch_free(&reader->orders[i].batch);
    for (size_t i = 0; i < reader->frames.count; i++) {
        event_frame_free(reader->frames.items[i]);
        free(reader->frames.items[i]);
    }
    free((void *)reader->frames.items);
    map_free(&reader->threads);
}
