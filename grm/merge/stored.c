#include "grm/merge/stored.h"

#include "common/table/builder.h"

struct stored_cursor {
    struct cursor cursor;
    struct trace *trace;
    enum grm_table table;
    size_t position;
};

/* Makes a frame of one column: each row's own rank, or else its process's. */
static struct frame *find_ranks(struct trace *trace, struct frame *frame, struct error *err)
{
    struct column columns[] = {{.name = "Process", .type = VALUE_INTEGER},
                               {.name = "Rank", .type = VALUE_INTEGER}};
    struct table table = {.columns = {columns, COUNT_OF(columns), 0}};
    struct batch *batch = &trace->batch;
    struct builder builder = {0};
    const struct trace_process *process = NULL;
    bool failed = batch_load(batch, frame, &table, err) < 0 || batch_decode_all(batch, err) < 0 ||
                  builder_add_column(&builder, "Rank", VALUE_INTEGER, err) < 0 ||
                  builder_reserve(&builder, batch->rows, err) < 0;

    for (; !failed && builder.rows < batch->rows; builder.rows++) {
        int64_t number = integer_or_none(batch_value(batch, 0, builder.rows));
        int64_t rank = integer_or_none(batch_value(batch, 1, builder.rows));

        if (!process || process->number != number)
            process = map_find(&trace->processes, &number, sizeof number);
        if (rank == NONE && process)
            rank = process->rank;
        if (rank != NONE)
            builder_put(&builder.columns.items[0], builder.rows, rank);
    }

    struct frame *ranks =
        failed ? NULL : builder_finish(&builder, frame->label, COMPRESSION_NONE, err);
    builder_free(&builder);
    return ranks;
}

static bool any_rank_known(const struct trace *trace)
{
    MAP_EACH (struct trace_process, process, &trace->processes)
        if (process->rank != NONE)
            return true;
    return false;
}

/* Takes over `frame`. */
static struct frame *fill_ranks(struct trace *trace, struct frame *frame, struct error *err)
{
    const struct frame_column *known = frame_find_column(frame, "Rank");

    if (!known || !frame_column_has_nulls(known) || !frame_find_column(frame, "Thread") ||
        !any_rank_known(trace))
        return frame;

    struct frame *ranks = find_ranks(trace, frame, err), *filled = NULL;
    struct buffer out = {0};
    if (ranks) {
        frame_begin(&out, frame->label, frame->rows, frame->column_count, frame->patterns);
        for (const struct frame_column *column = frame->columns;
             column < frame->columns + frame->column_count; column++)
            frame_put_column(&out, column->name, column == known ? ranks->columns : column);
        filled = frame_end(&out, err);
    }
    buffer_free(&out);
    frame_release(ranks);
    frame_release(frame);
    return filled;
}

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct stored_cursor *self = (struct stored_cursor *)cursor;
    struct trace *trace = self->trace;

    while (self->position < trace->places[self->table].count) {
        *frame = trace_read_frame(trace, trace->places[self->table].items[self->position++], err);
        if (*frame && (*frame = fill_ranks(trace, *frame, err)))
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
        status = frame_list_add(out, fill_ranks(trace, frame_share(frames.items[i]), err), err);
    frame_list_free(&frames);
    return status;
}
