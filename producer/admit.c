#include "producer/admit.h"

#include "common/base/text.h"
#include "common/table/encode.h"

static int check_names(const struct table *table, const struct frame *frame, struct error *err)
{
    bool given[TABLE_MAX_COLUMNS] = {0};

    for (size_t i = 0; i < frame->column_count; i++) {
        const char *name = frame->columns[i].name;
        int index = table_find_column(table, name);

        if (index < 0)
            return error_set(err, "no such column: %s", name);
        if (table->columns.items[index].metadata)
            return error_set(err, "column %s is the server's to fill in", name);
        if (given[index])
            return error_set(err, "column %s is given twice", name);
        given[index] = true;
    }
    return 0;
}

static int check_lengths(const struct column *column, struct batch *batch, size_t index,
                         struct error *err)
{
    const struct vector *vector = batch_dictionary(batch, index, err);

    for (size_t i = 0; vector && i < vector->texts.count; i++)
        if (text_length(vector->texts.items[i]) > (size_t)column->max_length)
            return error_set(err, "column %s holds at most %d characters, not \"%.60s\"",
                             column->name, column->max_length, vector->texts.items[i]);
    return vector ? 0 : -1;
}

static int check_column(const struct column *column, struct batch *batch, size_t index,
                        struct error *err)
{
    const struct frame_column *source = batch->slots.items[index].source;

    if (column->not_null && frame_column_has_nulls(source))
        return error_set(err, "column %s may not be NULL", column->name);
    if (!frame_column_has_values(source))
        return 0;
    if (column->narrow && (source->min < INT32_MIN || source->max > INT32_MAX))
        return error_set(err, "column %s is an INTEGER of 32 bits, too small for %lld",
                         column->name,
                         (long long)(source->min < INT32_MIN ? source->min : source->max));
    return column->max_length ? check_lengths(column, batch, index, err) : 0;
}

static int check_predicate(const struct registration *declared, struct batch *batch,
                           struct error *err)
{
    uint8_t chosen[FRAME_MAX_ROWS];
    int verdict = condition_apply(declared->where, batch, chosen, err);

    if (verdict < 0)
        return -1;
    return verdict == VERDICT_ALL_ROWS
               ? 0
               : error_set(err, "a row does not meet the producer's %s", declared->predicate);
}

int admit_check(const struct registration *declared, struct frame *frame, struct error *err)
{
    const struct table *table = declared->table;
    struct batch batch = {0};
    int status = check_names(table, frame, err) < 0 ? -1 : batch_load(&batch, frame, table, err);

    for (size_t i = 0; status == 0 && i < table->columns.count - METADATA_COUNT; i++)
        status = check_column(&table->columns.items[i], &batch, i, err);
    if (status == 0)
        status = check_predicate(declared, &batch, err);
    batch_free(&batch);
    return status < 0 ? error_prefix(err, "table %s", table->full_name) : 0;
}

struct frame *admit_stamp(const struct table *table, const struct frame *frame,
                          const struct value metadata[METADATA_COUNT], struct error *err)
{
    struct frame_label label = {table->full_name, frame->label.origin, frame->label.sequence};
    struct buffer out = {0};

    frame_begin(&out, label, frame->rows, table->columns.count, frame->patterns);
    for (size_t i = 0; i < table->columns.count - METADATA_COUNT; i++) {
        const char *name = table->columns.items[i].name;

        frame_put_column(&out, name, frame_find_column(frame, name));
    }
    for (enum metadata i = 0; i < METADATA_COUNT; i++)
        encode_constant(&out, frame->rows, table_metadata_column(i)->name, metadata[i]);

    struct frame *stamped = frame_end(&out, err);
    buffer_free(&out);
    return stamped;
}
