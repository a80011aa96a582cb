#include "grm/merge/stored.h"

#include "common/table/builder.h"

#include <stdio.h>

struct stored_cursor {
    struct cursor cursor;
    struct trace *trace;
    enum grm_table table;
    size_t position;
};

/* `record` starts NULL, and is for remembering what the key stands for while that stays the same.
 */
typedef int64_t derivation(const struct trace *trace, int64_t key, int64_t value,
                           const void **record);

static int64_t rank_of(const struct trace *trace, int64_t number, int64_t rank, const void **record)
{
    const struct trace_process *process = *record =
        *record ? *record : map_find(&trace->processes, &number, sizeof number);

    return rank == NONE && process ? process->rank : rank;
}

static int64_t time_of(const struct trace *trace, int64_t monitor, int64_t time,
                       const void **record)
{
    return host_correct(
        *record = *record ? *record : map_find(&trace->hosts, &monitor, sizeof monitor), time);
}

/* Makes a frame of one column, from two of integers. */
static struct frame *derive(struct trace *trace, struct frame *frame, const char *key_name,
                            const char *name, derivation *work_out, struct error *err)
{
    struct column columns[] = {{.type = VALUE_INTEGER}, {.type = VALUE_INTEGER}};
    struct table table = {.columns = {columns, COUNT_OF(columns), 0}};
    struct batch *batch = &trace->batch;
    struct builder builder = {0};
    const void *record = NULL;

    snprintf(columns[0].name, sizeof columns[0].name, "%s", key_name);
    snprintf(columns[1].name, sizeof columns[1].name, "%s", name);

    bool failed = batch_load(batch, frame, &table, err) < 0 || batch_decode_all(batch, err) < 0 ||
                  builder_add_column(&builder, name, VALUE_INTEGER, err) < 0 ||
                  builder_reserve(&builder, batch->rows, err) < 0;
    for (int64_t last_key = NONE; !failed && builder.rows < batch->rows; builder.rows++) {
        int64_t key = integer_or_none(batch_value(batch, 0, builder.rows));

        record = key == last_key ? record : NULL;
        last_key = key;

        int64_t value =
            work_out(trace, key, integer_or_none(batch_value(batch, 1, builder.rows)), &record);
        if (value != NONE)
            builder_put(&builder.columns.items[0], builder.rows, value);
    }

    struct frame *column =
        failed ? NULL : builder_finish(&builder, frame->label, COMPRESSION_NONE, err);
    builder_free(&builder);
    return column;
}

static bool any_rank_known(const struct trace *trace)
{
    MAP_EACH (struct trace_process, process, &trace->processes)
        if (process->rank != NONE)
            return true;
    return false;
}

/* Takes over `frame`, and `column`, a frame that has only that; and passes on the failure of a NULL
 * one. */
static struct frame *replace_column(struct frame *frame, const struct frame_column *old,
                                    struct frame *column, struct error *err)
{
    struct buffer out = {0};
    struct frame *changed = NULL;

    if (column) {
        frame_begin(&out, frame->label, frame->rows, frame->column_count, frame->patterns);
        for (const struct frame_column *each = frame->columns;
             each < frame->columns + frame->column_count; each++)
            frame_put_column(&out, each->name, each == old ? column->columns : each);
        changed = frame_end(&out, err);
    }
    buffer_free(&out);
    frame_release(column);
    frame_release(frame);
    return changed;
}

/* Takes over `frame`. */
static struct frame *fill_ranks(struct trace *trace, struct frame *frame, struct error *err)
{
    const struct frame_column *known = frame_find_column(frame, "Rank");

    if (!known || !frame_column_has_nulls(known) || !frame_find_column(frame, "Thread") ||
        !any_rank_known(trace))
        return frame;
    return replace_column(frame, known, derive(trace, frame, "Process", "Rank", rank_of, err), err);
}

/* Takes over `frame`, and makes it what the trace shows. */
static struct frame *complete(struct trace *trace, struct frame *frame, struct error *err)
{
    static const char *const times[] = {"TimeNs",  "StartNs",     "EndNs",
                                        "SinceNs", "WatermarkNs", "SampleNs"};

    for (size_t i = 0; frame && trace->corrects_clocks && i < COUNT_OF(times); i++) {
        const struct frame_column *column = frame_find_column(frame, times[i]);

        if (frame_column_has_values(column))
            frame = replace_column(
                frame, column, derive(trace, frame, MONITOR_COLUMN, times[i], time_of, err), err);
    }
    return frame ? fill_ranks(trace, frame, err) : NULL;
}

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct stored_cursor *self = (struct stored_cursor *)cursor;
    struct trace *trace = self->trace;

    while (self->position < trace->places[self->table].count) {
        *frame = trace_read_frame(trace, trace->places[self->table].items[self->position++], err);
        if ((*frame = complete(trace, *frame, err)))
            return 1;
        if (trace_pass_over(trace, err) < 0)
            return -1;
    }
    return 0;
}

struct cursor *stored_open(struct trace *trace, enum grm_table table, struct error *err)
{
    struct stored_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (self) {
        self->trace = trace;
        self->table = table;
    }
    return (struct cursor *)self;
}

int stored_latest(struct trace *trace, enum grm_table table, frame_list *out, struct error *err)
{
    frame_list frames = {0};
    int status = latest_to_frames(&trace->latest[table], &frames, err);

    for (size_t i = 0; status == 0 && i < frames.count; i++)
        status = frame_list_add(out, complete(trace, frame_share(frames.items[i]), err), err);
    frame_list_free(&frames);
    return status;
}
