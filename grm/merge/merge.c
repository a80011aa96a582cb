#include "grm/merge/merge.h"

enum { USUAL_TURN = 24 }; /* events */

static int take_frame(struct merge *merge, struct error *err)
{
    size_t number;
    struct event_frame *frame = event_reader_take(&merge->reader, &number, err);

    if (!frame)
        return -1;
    if (!ARRAY_RESERVE(merge->runs, merge->runs.count + frame->runs.count))
        return error_no_memory(err);
    /* At equal times the file's order holds, which is each thread's own order. */
    for (size_t i = 0; i < frame->runs.count; i++) {
        struct event_run *run = &frame->runs.items[i];

        heap_push(&merge->runs,
                  (struct heap_item){run->row->time, number * FRAME_MAX_ROWS + i, run});
    }
    return 0;
}

static inline int64_t key_at(const heap *queue, size_t place)
{
    return place < queue->count ? queue->items[place].key : INT64_MAX;
}

static bool order_frames(struct merge *merge)
{
    const struct trace *trace = merge->reader.trace;

    if (!merge->frames_seen)
        merge->time = NONE;
    for (; merge->frames_seen < trace->places[TABLE_Event].count; merge->frames_seen++)
        if (!heap_push(&merge->frames,
                       (struct heap_item){
                           place_first_time(&trace->places[TABLE_Event].items[merge->frames_seen]),
                           merge->frames_seen, NULL}))
            return false;
    while (merge->frames.count && event_reader_pending(&merge->reader) < READ_AHEAD)
        if (!event_reader_order(&merge->reader, heap_pop(&merge->frames).tie))
            return false;
    merge->unread = MIN(key_at(&merge->frames, 0), event_reader_first_time(&merge->reader));
    return true;
}

static inline bool is_frame_due(const struct merge *merge)
{
    return merge->unread <= MIN(merge->reader.trace->watermark, key_at(&merge->runs, 0)) &&
           event_reader_pending(&merge->reader);
}

/* Takes every frame that may hold the next event. */
static int take_due_frames(struct merge *merge, struct error *err)
{
    while (order_frames(merge)) {
        if (!is_frame_due(merge))
            return 0;
        if (take_frame(merge, err) < 0 && trace_pass_over(merge->reader.trace, err) < 0)
            return -1;
    }
    return error_no_memory(err);
}

static inline int64_t next_time(const struct merge *merge, const struct event_run *run)
{
    return merge->slack ? MAX(run->row->time + run->thread->delay, run->thread->held_until)
                        : run->row->time;
}

static void end_turn(struct merge *merge)
{
    struct event_run *run = merge->turn.run;

    merge->turn.run = NULL;
    if (run->row < run->end) {
        merge->runs.items[0].key = next_time(merge, run);
        heap_sink_first(&merge->runs);
    } else {
        run->frame->runs_left--;
        heap_pop(&merge->runs);
    }
}

/* The runs near the top of the heap have the next turns. Each step towards it follows one more
 * pointer. */
PREFETCHES void prepare_next_turns(const struct merge *merge)
{
    const struct heap_item *items = merge->runs.items;
    const struct event_run *first = items[0].data,
                           *next = items[1 + heap_before(&items[2], &items[1])].data;

    for (size_t place = 3; place < 7; place++)
        prefetch(items[place].data, 1);
    prefetch(next->row, 1);
    if (merge->order == MERGE_BY_TIME)
        return;
    prefetch(next->row, USUAL_TURN * sizeof *next->row);
    prefetch(next->thread, sizeof *next->thread);
    prefetch(first->thread->process, sizeof(struct trace_process));
    for (const struct event_row *row = first->row; row < MIN(first->row + USUAL_TURN, first->end);
         row++)
        prefetch(row->shape, sizeof *row->shape);
}

/* A thread's later runs learn only here that it has been delayed or held. */
static bool postpone_first(struct merge *merge)
{
    struct heap_item *first = merge->runs.items;

    if (!merge->runs.count || first->key >= next_time(merge, first->data))
        return false;
    first->key = next_time(merge, first->data);
    heap_sink_first(&merge->runs);
    return true;
}

void merge_put_back(struct merge *merge, int64_t slack)
{
    merge->slack = slack;
    merge->turn.run->row--;
    end_turn(merge);
}

void merge_hold(struct merge *merge, struct trace_thread *thread, int64_t until)
{
    thread->held_until = until;
    if (merge->turn.run)
        end_turn(merge);

    size_t count = merge->runs.count;
    merge->runs.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct heap_item item = merge->runs.items[i];

        if (((struct event_run *)item.data)->thread == thread)
            item.key = next_time(merge, item.data);
        heap_push(&merge->runs, item);
    }
}

int merge_turn(struct merge *merge, struct error *err)
{
    int64_t watermark = merge->reader.trace->watermark;

    if (merge->turn.run)
        end_turn(merge);
    do {
        if ((is_frame_due(merge) ||
             merge->frames_seen < merge->reader.trace->places[TABLE_Event].count) &&
            take_due_frames(merge, err) < 0)
            return -1;
    } while (merge->slack && postpone_first(merge));
    if (!merge->runs.count || merge->runs.items[0].key > watermark)
        return 0;

    if (merge_is_wide(merge))
        prepare_next_turns(merge);

    struct event_run *run = merge->turn.run = merge->runs.items[0].data;
    merge->turn.horizon = MIN(merge->unread, watermark);
    merge->turn.rival =
        MIN(merge->turn.horizon, MIN(key_at(&merge->runs, 1), key_at(&merge->runs, 2)));
    merge->turn.delay = merge->slack ? run->thread->delay : 0;
    merge->turn.horizon -= merge->turn.delay;
    merge->turn.rival -= merge->turn.delay;
    merge->turn.free_reach = merge->order == MERGE_BY_TIME     ? REACH_THREAD
                             : merge->order == MERGE_BY_THREAD ? REACH_JOB + 1
                             : run->thread->process->threaded  ? REACH_PROCESS
                                                               : REACH_JOB;
    return 1;
}

void merge_free(struct merge *merge)
{
    event_reader_free(&merge->reader);
    free(merge->frames.items);
    free(merge->runs.items);
}
