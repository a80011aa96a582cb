#include "producer/admit.h"

#include "common/table/encode.h"
#include "common/table/timestamp.h"

static int check_names(const struct table *table, const struct frame *frame, struct error *err)
{
    bool given[TABLE_MAX_COLUMNS + METADATA_COUNT] = {0};

    for (size_t i = 0; i < frame->column_count; i++) {
        int index = table_need_column(table, frame->columns[i].name, err);

        if (index < 0 || table_check_given(table, (size_t)index, given, err) < 0)
            return -1;
    }
    return 0;
}

/* Words are stored as offsets from their minimum, so moving that moves them all. */
static void put_timestamps(struct buffer *out, size_t rows, enum metadata which,
                           const struct frame_column *given, int64_t now, int64_t shift)
{
    const char *name = table_metadata_column(which)->name;

    if (!frame_column_has_values(given)) {
        encode_constant(out, rows, name, value_timestamp(now + shift));
        return;
    }

    struct frame_column shifted = *given;
    if (timestamp_in_range(given->min) && timestamp_in_range(given->max)) {
        shifted.min += shift;
        shifted.max += shift;
    }
    frame_put_column(out, name, &shifted);
}

struct frame *admit_stamp(const struct table *table, const struct condition *predicate,
                          const struct frame *frame, struct frame_label label, struct stamp stamp,
                          struct error *err)
{
    const struct frame_column *timestamps =
        frame_find_column(frame, table_metadata_column(METADATA_TIMESTAMP)->name);
    struct buffer out = {0};

    if (check_names(table, frame, err) < 0)
        return NULL;
    frame_begin(&out, label, frame->rows, table->columns.count, frame->patterns);
    for (size_t i = 0; i < table->columns.count - METADATA_COUNT; i++) {
        const struct column *column = &table->columns.items[i];
        const struct frame_column *given = frame_find_column(frame, column->name);

        if (given)
            frame_put_column(&out, column_stored_name(column), given);
        else
            encode_constant(&out, frame->rows, column_stored_name(column),
                            condition_demands(predicate, i));
    }
    put_timestamps(&out, frame->rows, METADATA_TIMESTAMP, timestamps, stamp.timestamp, 0);
    put_timestamps(&out, frame->rows, METADATA_LRT, timestamps, stamp.timestamp,
                   stamp.latest_retention);
    encode_constant(&out, frame->rows, table_metadata_column(METADATA_SERVER)->name,
                    value_text(stamp.server));
    encode_constant(&out, frame->rows, table_metadata_column(METADATA_CLIENT)->name,
                    value_text(stamp.client));

    struct frame *stamped = frame_end(&out, err);
    buffer_free(&out);
    return stamped;
}

/* A frame is stored as it is, so its values must be spelt as the column would spell them. */
static int check_value(const struct column *column, struct value value, struct error *err)
{
    char scratch[VALUE_SPELLING_SIZE];
    struct value held = value;

    if (column_convert(column, &held, scratch, err) < 0)
        return -1;
    if (value.type == VALUE_TEXT && held.text != value.text && strcmp(held.text, value.text) != 0)
        return error_set(err, "column %s needs '%.60s' spelt as '%s'", column->name, value.text,
                         held.text);
    return 0;
}

static int check_column(const struct column *column, struct batch *batch, size_t index,
                        struct error *err)
{
    const struct frame_column *source = batch->slots.items[index].source;

    if (frame_column_has_nulls(source) && check_value(column, value_null(), err) < 0)
        return -1;
    if (!frame_column_has_values(source) || column->type == VALUE_REAL)
        return 0;
    if (column->type != VALUE_TEXT)
        return check_value(column, (struct value){column->type, {source->min}}, err) < 0
                   ? -1
                   : check_value(column, (struct value){column->type, {source->max}}, err);
    if (column->metadata || (!column->max_length && column->sql_type <= SQL_CHAR))
        return 0;

    const struct vector *vector = batch_dictionary(batch, index, err);
    for (size_t i = 0; vector && i < vector->texts.count; i++)
        if (check_value(column, value_text(vector->texts.items[i]), err) < 0)
            return -1;
    return vector ? 0 : -1;
}

int admit_check(const struct table *table, struct frame *frame, struct error *err)
{
    struct batch batch = {0};
    int status = batch_load(&batch, frame, table, err);

    for (size_t i = 0; status == 0 && i < table->columns.count; i++)
        status = check_column(&table->columns.items[i], &batch, i, err);
    batch_free(&batch);
    return status;
}
