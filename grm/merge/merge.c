#include "grm/merge/merge.h"

/* Rows of one thread that lie together in a frame. */
struct run {
    struct loaded_frame *frame;
    const struct trace_thread *thread;
    int64_t rank;
    const struct event_row *row, *end;
};

/* Kept for the next frame once its runs are done. */
struct loaded_frame {
    ARRAY(struct event_row) rows;
    ARRAY(struct event_rest) rests;
    ARRAY(struct run) runs;
    size_t runs_left;
};

static struct loaded_frame *obtain_idle_frame(struct merge *merge)
{
    for (size_t i = 0; i < merge->loaded.count; i++)
        if (!merge->loaded.items[i]->runs_left)
            return merge->loaded.items[i];

    struct loaded_frame *frame = calloc(1, sizeof *frame);
    if (frame && ARRAY_PUSH(merge->loaded, frame))
        return frame;
    free(frame);
    return NULL;
}

static bool translate_names(struct trace *trace, const struct vector *vector, name_list *names)
{
    if (!ARRAY_RESERVE(*names, vector->texts.count))
        return false;
    for (size_t code = 0; code < vector->texts.count; code++)
        if (!(names->items[code] = trace_name(trace, vector->texts.items[code])))
            return false;
    return true;
}

static int translate_kinds(struct merge *merge, struct error *err)
{
    const struct vector *vector = batch_vector(&merge->batch, Event_Kind);

    if (memchr(vector->present, 0, merge->batch.rows))
        return error_set(err, "events have no kind");
    if (!ARRAY_RESERVE(merge->kinds, vector->texts.count))
        return error_no_memory(err);
    for (size_t code = 0; code < vector->texts.count; code++) {
        enum event_kind kind = 0;

        while (strcmp(vector->texts.items[code], event_kind_names[kind]) != 0)
            if (++kind == EVENT_KIND_COUNT)
                return error_set(err, "events are of the unknown kind %s",
                                 vector->texts.items[code]);
        merge->kinds.items[code] = kind;
    }
    return 0;
}

static const struct trace_thread *thread_of_row(struct merge *merge, const struct batch *batch,
                                                size_t row)
{
    int64_t key[] = {integer_or_none(batch_value(batch, Event_Process, row)),
                     integer_or_none(batch_value(batch, Event_Thread, row))};
    struct trace_thread *thread = map_obtain(&merge->threads, key, sizeof key, sizeof *thread);

    if (thread && !thread->process)
        *thread = (struct trace_thread){merge->threads.count - 1,
                                        trace_process(merge->trace, key[0]), key[1]};
    return thread && thread->process ? thread : NULL;
}

static inline int64_t integer_at(const struct vector *vector, size_t row)
{
    return vector->present[row] ? vector->words[row] : NONE;
}

static inline const struct name *name_at(const struct vector *vector, const name_list *names,
                                         size_t row)
{
    return vector->present[row] ? names->items[vector->words[row]] : NULL;
}

static bool fill_rows(struct merge *merge, struct loaded_frame *frame)
{
    struct vector in[Event_COLUMNS];

    if (!ARRAY_RESERVE(frame->rows, merge->batch.rows) ||
        !ARRAY_RESERVE(frame->rests, merge->batch.rows))
        return false;
    for (size_t column = 0; column < Event_COLUMNS; column++)
        in[column] = *batch_vector(&merge->batch, column);
    for (size_t i = 0, count = merge->batch.rows; i < count; i++) {
        bool has_rest = in[Event_Value].present[i] | in[Event_OutsideNs].present[i];

        frame->rows.items[i] =
            (struct event_row){in[Event_TimeNs].words[i],
                               integer_at(&in[Event_Comm], i),
                               integer_at(&in[Event_Bytes], i),
                               integer_at(&in[Event_Request], i),
                               name_at(&in[Event_Name], &merge->names, i),
                               name_at(&in[Event_Site], &merge->sites, i),
                               (int32_t)in[Event_Peer].words[i],
                               (int32_t)in[Event_Tag].words[i],
                               (uint8_t)merge->kinds.items[in[Event_Kind].words[i]],
                               in[Event_Peer].present[i],
                               in[Event_Tag].present[i],
                               has_rest};
        if (has_rest)
            frame->rests.items[i] = (struct event_rest){in[Event_Value].present[i]
                                                            ? word_to_real(in[Event_Value].words[i])
                                                            : __builtin_nan(""),
                                                        integer_at(&in[Event_OutsideNs], i)};
    }
    return true;
}

static bool find_runs(struct merge *merge, struct loaded_frame *frame)
{
    const struct batch *batch = &merge->batch;
    const int64_t *processes = batch_vector(batch, Event_Process)->words;
    const int64_t *times = batch_vector(batch, Event_TimeNs)->words;
    const struct vector threads = *batch_vector(batch, Event_Thread),
                        ranks = *batch_vector(batch, Event_Rank);

    frame->runs.count = 0;
    for (size_t row = 0, end; row < batch->rows; row = end) {
        for (end = row + 1; end < batch->rows && processes[end] == processes[row] &&
                            integer_at(&threads, end) == integer_at(&threads, row) &&
                            integer_at(&ranks, end) == integer_at(&ranks, row) &&
                            times[end] >= times[end - 1];)
            end++;

        struct run run = {frame, thread_of_row(merge, batch, row), integer_at(&ranks, row),
                          frame->rows.items + row, frame->rows.items + end};
        if (!run.thread || !ARRAY_PUSH(frame->runs, run))
            return false;
    }
    return ARRAY_RESERVE(merge->runs, merge->runs.count + frame->runs.count);
}

static int load_frame(struct merge *merge, size_t number, struct error *err)
{
    struct trace *trace = merge->trace;
    struct loaded_frame *loaded = obtain_idle_frame(merge);

    if (!loaded)
        return error_no_memory(err);

    struct batch *batch = &merge->batch;
    struct frame *frame = trace_read_frame(trace, trace->places[TABLE_Event].items[number], err);
    int status = frame ? batch_load(batch, frame, grm_table(TABLE_Event), err) : -1;
    frame_release(frame);
    for (size_t column = Event_Job + 1; status == 0 && column < Event_COLUMNS; column++)
        status = batch_column(batch, column, err) ? 0 : -1;
    if (status < 0 || translate_kinds(merge, err) < 0)
        return -1;
    if (!translate_names(trace, batch_vector(batch, Event_Name), &merge->names) ||
        !translate_names(trace, batch_vector(batch, Event_Site), &merge->sites) ||
        !fill_rows(merge, loaded) || !find_runs(merge, loaded))
        return error_no_memory(err);
    /* At equal times the file's order holds, which is each thread's own order. */
    for (size_t i = 0; i < loaded->runs.count; i++) {
        struct run *run = &loaded->runs.items[i];

        heap_push(&merge->runs,
                  (struct heap_item){run->row->time, number * FRAME_MAX_ROWS + i, run});
    }
    loaded->runs_left = loaded->runs.count;
    return 0;
}

/* Loads every frame that may hold the next event. */
static int load_due_frames(struct merge *merge, struct error *err)
{
    const struct trace *trace = merge->trace;

    for (; merge->frames_seen < trace->places[TABLE_Event].count; merge->frames_seen++)
        if (!heap_push(
                &merge->frames,
                (struct heap_item){trace->places[TABLE_Event].items[merge->frames_seen].first_time,
                                   merge->frames_seen, NULL}))
            return error_no_memory(err);
    while (merge->frames.count && merge->frames.items[0].key <= trace->watermark &&
           (!merge->runs.count || merge->frames.items[0].key <= merge->runs.items[0].key))
        if (load_frame(merge, heap_pop(&merge->frames).tie, err) < 0 &&
            trace_pass_over(merge->trace, err) < 0)
            return -1;
    return 0;
}

int merge_next(struct merge *merge, struct event *event, struct error *err)
{
    bool none_is_due =
        merge->runs.count && merge->frames_seen == merge->trace->places[TABLE_Event].count &&
        (!merge->frames.count || merge->frames.items[0].key > merge->runs.items[0].key);

    if (!none_is_due && load_due_frames(merge, err) < 0)
        return -1;
    if (!merge->runs.count || merge->runs.items[0].key > merge->trace->watermark)
        return 0;

    struct heap_item *first = &merge->runs.items[0];
    struct run *run = first->data;
    struct loaded_frame *frame = run->frame;
    const struct event_row *row = run->row++;
    *event = (struct event){row->time, row->kind, run->thread,
                            row->name, row->site, merge->started && first->key < merge->time,
                            run->rank, row,       frame->rests.items + (row - frame->rows.items)};
    __builtin_prefetch(row + 3);
    merge->started = true;
    merge->time = event->late ? merge->time : event->time;
    if (run->row < run->end) {
        if (!merge->by_thread) {
            first->key = run->row->time;
            heap_sink_first(&merge->runs);
        }
    } else {
        frame->runs_left--;
        heap_pop(&merge->runs);
    }
    return 1;
}

void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->loaded.count; i++) {
        struct loaded_frame *frame = merge->loaded.items[i];

        free(frame->rows.items);
        free(frame->rests.items);
        free(frame->runs.items);
        free(frame);
    }
    batch_free(&merge->batch);
    free((void *)merge->names.items);
    free((void *)merge->sites.items);
    free(merge->kinds.items);
    free(merge->loaded.items);
    free(merge->frames.items);
    free(merge->runs.items);
    map_free(&merge->threads);
}
