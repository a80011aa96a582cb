#include "grm/merge/event_frame.h"

#include "common/table/vectorized.h"

static inline int64_t integer_at(const struct vector *vector, size_t row)
{
    return vector->present[row] ? vector->words[row] : NONE;
}

static bool has_values(const struct batch *batch, size_t column)
{
    return frame_column_has_values(batch->slots.items[column].source);
}

static bool has_shapes_by_pattern(const struct batch *batch)
{
    for (size_t column = Event_Kind; column <= Event_Bytes; column++)
        if (has_values(batch, column) && !batch->slots.items[column].source->by_pattern)
            return false;
    return true;
}

static int translate(union meaning *meaning, size_t column, const char *text, struct trace *trace,
                     struct error *err)
{
    if (column != Event_Kind)
        return (meaning->name = trace_name(trace, text)) ? 0 : error_no_memory(err);
    for (meaning->kind = 0; meaning->kind < EVENT_KIND_COUNT; meaning->kind++)
        if (!strcmp(text, event_kind_names[meaning->kind]))
            return 0;
    return error_set(err, "events are of the unknown kind %s", text);
}

/* Sends and posts are matched in their own order, whenever the other side comes. */
static enum event_reach reach_of(const struct event_shape *shape)
{
    switch (shape->kind) {
    case EVENT_BEGIN:
        return shape->comm == NONE ? REACH_THREAD : REACH_JOB;
    case EVENT_END:
        return shape->name && call_may_wait(shape->name->class) ? REACH_JOB : REACH_THREAD;
    case EVENT_SEND:
    case EVENT_POST:
    case EVENT_COUNTER: /* it is one line for all of a process's threads */
        return REACH_PROCESS;
    case EVENT_MARK:
    case EVENT_STALL:
        return REACH_THREAD;
    default:
        return REACH_JOB;
    }
}

static int fill_texts(struct event_frame *frame, size_t column, const struct vector *in,
                      struct trace *trace, struct error *err)
{
    if (!ARRAY_RESERVE(frame->meanings, in->texts.count + 1))
        return error_no_memory(err);
    for (size_t code = 0; code < in->texts.count; code++)
        if (translate(&frame->meanings.items[code], column, in->texts.items[code], trace, err) < 0)
            return -1;
    for (size_t i = 0; i < frame->shapes.count; i++) {
        struct event_shape *shape = &frame->shapes.items[i];
        union meaning meaning = frame->meanings.items[in->words[i]];

        if (column == Event_Kind)
            shape->kind = meaning.kind;
        else
            *(column == Event_Name ? &shape->name : &shape->site) =
                in->present[i] ? meaning.name : NULL;
    }
    return 0;
}

int event_frame_name(struct event_frame *frame, struct batch *batch, struct trace *trace,
                     struct error *err)
{
    for (size_t column = Event_Kind; column <= Event_Site; column++)
        if (fill_texts(frame, column, batch_vector(batch, column), trace, err) < 0)
            return -1;
    for (size_t i = 0; i < frame->shapes.count; i++)
        frame->shapes.items[i].reach = reach_of(&frame->shapes.items[i]);
    return 0;
}

/* Without patterns, each row has a shape of its own. */
static int load_shapes(struct event_frame *frame, struct batch *batch, bool by_pattern,
                       struct error *err)
{
    size_t count = by_pattern ? batch->frame->patterns.count : batch->rows;

    for (size_t column = Event_Kind; column <= Event_Bytes; column++)
        if (!(by_pattern ? batch_pattern_column : batch_column)(batch, column, err))
            return -1;
    if (!ARRAY_RESERVE(frame->shapes, count))
        return error_no_memory(err);
    frame->shapes.count = count;
    for (size_t i = 0; i < count; i++)
        frame->shapes.items[i] =
            (struct event_shape){.peer = integer_at(batch_vector(batch, Event_Peer), i),
                                 integer_at(batch_vector(batch, Event_Tag), i),
                                 integer_at(batch_vector(batch, Event_Comm), i),
                                 integer_at(batch_vector(batch, Event_Bytes), i)};
    return 0;
}

static int load_rows(struct event_frame *frame, struct batch *batch, bool by_pattern,
                     struct error *err)
{
    const uint16_t *numbers = by_pattern ? batch_pattern_numbers(batch, err) : NULL;

    if ((by_pattern && !numbers) || !batch_column(batch, Event_TimeNs, err) ||
        !batch_column(batch, Event_Request, err))
        return -1;
    if (!ARRAY_RESERVE(frame->rows, batch->rows))
        return error_no_memory(err);

    const struct vector times = *batch_vector(batch, Event_TimeNs),
                        requests = *batch_vector(batch, Event_Request);
    const struct event_shape *shapes = frame->shapes.items;
    struct event_row *restrict rows = frame->rows.items;
    /* A NULL's word is 0, and NONE is the top bit, so this needs no branch. */
    for (size_t i = 0, count = batch->rows; i < count; i++)
        rows[i] = (struct event_row){
            times.words[i], requests.words[i] | (int64_t)((uint64_t)!requests.present[i] << 63),
            shapes + (numbers ? numbers[i] : i)};
    return 0;
}

static int load_rests(struct event_frame *frame, struct batch *batch, struct error *err)
{
    frame->rests.count = 0;
    if (!has_values(batch, Event_Value) && !has_values(batch, Event_OutsideNs))
        return 0;

    const struct vector *values = batch_column(batch, Event_Value, err);
    const struct vector *outside = values ? batch_column(batch, Event_OutsideNs, err) : NULL;
    if (!outside)
        return -1;
    if (!ARRAY_RESERVE(frame->rests, batch->rows))
        return error_no_memory(err);
    for (size_t i = 0; i < batch->rows; i++)
        frame->rests.items[i] = (struct event_rest){
            values->present[i] ? word_to_real(values->words[i]) : __builtin_nan(""),
            integer_at(outside, i)};
    frame->rests.count = batch->rows;
    return 0;
}

VECTORIZED static void mark_changes(uint8_t *restrict breaks, struct vector column, size_t rows)
{
    for (size_t i = 1; i < rows; i++)
        breaks[i] |=
            (column.words[i] != column.words[i - 1]) | (column.present[i] ^ column.present[i - 1]);
}

VECTORIZED static void mark_steps_back(uint8_t *restrict breaks, const int64_t *times, size_t rows)
{
    for (size_t i = 1; i < rows; i++)
        breaks[i] = times[i] < times[i - 1];
}

/* A column that has one value throughout is not decoded. */
static int64_t owner_at(const struct batch *batch, size_t column, size_t row)
{
    const struct batch_slot *slot = &batch->slots.items[column];

    return slot->decoded               ? integer_at(&slot->vector, row)
           : has_values(batch, column) ? slot->source->min
                                       : NONE;
}

static int find_runs(struct event_frame *frame, struct batch *batch, struct error *err)
{
    uint8_t breaks[FRAME_MAX_ROWS + 1];
    size_t rows = batch->rows;

    mark_steps_back(breaks, batch_vector(batch, Event_TimeNs)->words, rows);
    for (size_t column = Event_Process; column <= Event_Thread; column++) {
        const struct frame_column *source = batch->slots.items[column].source;

        if (!has_values(batch, column) ||
            (source->min == source->max && !frame_column_has_nulls(source)))
            continue;
        if (!batch_column(batch, column, err))
            return -1;
        mark_changes(breaks, *batch_vector(batch, column), rows);
    }
    breaks[rows] = 1;
    frame->runs.count = 0;
    for (size_t row = 0, end; row < rows; row = end) {
        end = (size_t)((uint8_t *)rawmemchr(breaks + row + 1, 1) - breaks);

        struct event_run run = {
            frame->rows.items + row, frame->rows.items + end, frame,
            owner_at(batch, Event_Rank, row),
            .owner = {owner_at(batch, Event_Process, row), owner_at(batch, Event_Thread, row)}};
        if (!ARRAY_PUSH(frame->runs, run))
            return error_no_memory(err);
    }
    return 0;
}

int event_frame_decode(struct event_frame *frame, struct frame *stored, struct batch *batch,
                       struct error *err)
{
    if (batch_load(batch, stored, grm_table(TABLE_Event), err) < 0)
        return -1;
    if (!has_values(batch, Event_Kind) ||
        frame_column_has_nulls(batch->slots.items[Event_Kind].source))
        return error_set(err, "events have no kind");

    bool by_pattern = has_shapes_by_pattern(batch);
    return load_shapes(frame, batch, by_pattern, err) < 0 ||
                   load_rows(frame, batch, by_pattern, err) < 0 || load_rests(frame, batch, err) < 0
               ? -1
               : find_runs(frame, batch, err);
}

void event_frame_free(struct event_frame *frame)
{
    free(frame->shapes.items);
    free(frame->rows.items);
    free(frame->rests.items);
    free(frame->runs.items);
    free(frame->meanings.items);
}
