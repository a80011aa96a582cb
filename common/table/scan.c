#include "common/table/scan.h"

int scan_add_output(struct scan *scan, size_t column, const char *name, struct error *err)
{
    if (scan->outputs.count == FRAME_MAX_COLUMNS)
        return error_set(err, "a result has at most %d columns", FRAME_MAX_COLUMNS);
    if (!ARRAY_PUSH(scan->outputs, column))
        return error_no_memory(err);
    return builder_add_column(&scan->builder, name, scan->table->columns.items[column].type, err);
}

void scan_free(struct scan *scan)
{
    condition_free(scan->where);
    free(scan->outputs.items);
    builder_free(&scan->builder);
    batch_free(&scan->batch);
    free(scan->chosen.items);
    *scan = (struct scan){0};
}

int scan_choose(struct scan *scan, struct frame *frame, struct error *err)
{
    if (batch_load(&scan->batch, frame, scan->table, err) < 0)
        return -1;
    if (!ARRAY_RESERVE(scan->chosen, frame->rows))
        return error_no_memory(err);
    return condition_apply(scan->where, &scan->batch, scan->chosen.items, err);
}

static const struct frame_column *output_source(const struct scan *scan, size_t output)
{
    return scan->batch.slots.items[scan->outputs.items[output]].source;
}

static bool outputs_are_whole(const struct scan *scan, const struct frame *frame)
{
    if (scan->outputs.count != frame->column_count)
        return false;
    for (size_t i = 0; i < frame->column_count; i++)
        if (output_source(scan, i) != &frame->columns[i] ||
            strcmp(scan->builder.columns.items[i].name, frame->columns[i].name) != 0)
            return false;
    return true;
}

static struct frame *project(struct scan *scan, struct frame *frame, struct error *err)
{
    struct buffer *out = &scan->builder.out;

    if (outputs_are_whole(scan, frame))
        return frame_share(frame);
    frame_begin(out, frame->label, frame->rows, scan->outputs.count, frame->patterns);
    for (size_t i = 0; i < scan->outputs.count; i++)
        frame_put_column(out, scan->builder.columns.items[i].name, output_source(scan, i));
    return frame_end(out, err);
}

/* Gives the words new codes, so that the result's dictionary holds no text of other rows. */
static int recode(struct builder *builder, size_t output, const struct vector *vector,
                  struct error *err)
{
    struct builder_column *column = &builder->columns.items[output];
    int64_t *codes = malloc(vector->texts.count * sizeof *codes);
    int status = codes ? 0 : error_no_memory(err);

    if (codes)
        memset(codes, -1, vector->texts.count * sizeof *codes);
    for (size_t i = 0; status == 0 && i < column->word_count; i++) {
        int64_t *code = &codes[column->words[i]];

        if (*code < 0 &&
            (*code = builder_code(builder, output, vector->texts.items[column->words[i]], err)) < 0)
            status = -1;
        column->words[i] = *code;
    }
    free(codes);
    return status;
}

int scan_gather(struct builder *builder, size_t output, struct batch *batch, size_t input,
                const uint8_t *chosen, struct error *err)
{
    const struct vector *vector = batch_column(batch, input, err);
    size_t kept = 0;

    if (!vector || builder_reserve(builder, batch->rows, err) < 0)
        return -1;
    for (size_t row = 0; row < batch->rows; kept += chosen[row++])
        if (chosen[row] && vector->present[row])
            builder_put(&builder->columns.items[output], kept, vector->words[row]);
    builder->rows = kept;
    return vector->type == VALUE_TEXT ? recode(builder, output, vector, err) : 0;
}

static struct frame *gather(struct scan *scan, struct error *err)
{
    struct frame_label label = {.table = scan->batch.frame->label.table};
    int status = 0;

    for (size_t i = 0; status == 0 && i < scan->outputs.count; i++)
        status = scan_gather(&scan->builder, i, &scan->batch, scan->outputs.items[i],
                             scan->chosen.items, err);
    if (status == 0)
        return builder_finish(&scan->builder, label, COMPRESSION_FAST, err);
    builder_discard(&scan->builder);
    return NULL;
}

int scan_frame(struct scan *scan, struct frame *frame, frame_list *out, struct error *err)
{
    switch (scan_choose(scan, frame, err)) {
    case VERDICT_NO_ROW:
        return 0;
    case VERDICT_SOME_ROWS:
        return frame_list_add(out, gather(scan, err), err);
    case VERDICT_ALL_ROWS:
        return frame_list_add(out, project(scan, frame, err), err);
    default:
        return -1;
    }
}
