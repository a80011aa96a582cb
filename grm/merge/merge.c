#include "grm/merge/merge.h"

/* Rows of one thread that lie together in a frame. */
struct run {
    struct loaded_frame *frame;
    const struct trace_thread *thread;
    size_t row, end;
};

typedef ARRAY(const struct name *) name_list;

/* Kept for the next frame once its runs are done. */
struct loaded_frame {
    struct batch batch;
    name_list names, sites; /* by their codes */
    ARRAY(enum event_kind) kinds;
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

static int translate_kinds(struct loaded_frame *frame, struct error *err)
{
    const struct vector *vector = batch_vector(&frame->batch, Event_Kind);

    if (memchr(vector->present, 0, frame->batch.rows))
        return error_set(err, "events have no kind");
    if (!ARRAY_RESERVE(frame->kinds, vector->texts.count))
        return error_no_memory(err);
    for (size_t code = 0; code < vector->texts.count; code++) {
        enum event_kind kind = 0;

        while (strcmp(vector->texts.items[code], event_kind_names[kind]) != 0)
            if (++kind == EVENT_KIND_COUNT)
                return error_set(err, "events are of the unknown kind %s",
                                 vector->texts.items[code]);
        frame->kinds.items[code] = kind;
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

static bool find_runs(struct merge *merge, struct loaded_frame *frame)
{
    const struct batch *batch = &frame->batch;
    const int64_t *processes = batch_vector(batch, Event_Process)->words;
    const int64_t *times = batch_vector(batch, Event_TimeNs)->words;
    const struct vector *threads = batch_vector(batch, Event_Thread);

    frame->runs.count = 0;
    for (size_t row = 0, end; row < batch->rows; row = end) {
        for (end = row + 1; end < batch->rows && processes[end] == processes[row] &&
                            threads->words[end] == threads->words[row] &&
                            threads->present[end] == threads->present[row] &&
                            times[end] >= times[end - 1];)
            end++;

        struct run run = {frame, thread_of_row(merge, batch, row), row, end};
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

    struct batch *batch = &loaded->batch;
    struct frame *frame = trace_read_frame(trace, trace->places[TABLE_Event].items[number], err);
    int status = frame ? batch_load(batch, frame, grm_table(TABLE_Event), err) : -1;
    frame_release(frame);
    if (status < 0 || batch_decode_all(batch, err) < 0 || translate_kinds(loaded, err) < 0)
        return -1;
    if (!translate_names(trace, batch_vector(batch, Event_Name), &loaded->names) ||
        !translate_names(trace, batch_vector(batch, Event_Site), &loaded->sites) ||
        !find_runs(merge, loaded))
        return error_no_memory(err);
    /* At equal times the file's order holds, which is each thread's own order. */
    for (size_t i = 0; i < loaded->runs.count; i++) {
        struct run *run = &loaded->runs.items[i];

        heap_push(&merge->runs,
                  (struct heap_item){batch_vector(batch, Event_TimeNs)->words[run->row],
                                     number * FRAME_MAX_ROWS + i, run});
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

static const struct name *name_at(const struct vector *vector, const name_list *names, size_t row)
{
    return vector->present[row] ? names->items[vector->words[row]] : NULL;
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
    const struct batch *batch = &frame->batch;
    size_t row = run->row++;
    *event = (struct event){
        .time = batch_vector(batch, Event_TimeNs)->words[row],
        .kind = frame->kinds.items[batch_vector(batch, Event_Kind)->words[row]],
        .thread = run->thread,
        .name = name_at(batch_vector(batch, Event_Name), &frame->names, row),
        .site = name_at(batch_vector(batch, Event_Site), &frame->sites, row),
        .late = merge->started && first->key < merge->time,
        .batch = batch,
        .row = row,
    };
    merge->started = true;
    merge->time = event->late ? merge->time : event->time;
    if (run->row < run->end) {
        if (!merge->by_thread) {
            first->key = batch_vector(batch, Event_TimeNs)->words[run->row];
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

        batch_free(&frame->batch);
        free(frame->names.items);
        free(frame->sites.items);
        free(frame->kinds.items);
        free(frame->runs.items);
        free(frame);
    }
    free(merge->loaded.items);
    free(merge->frames.items);
    free(merge->runs.items);
    map_free(&merge->threads);
}
