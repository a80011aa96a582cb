#include "common/table/latest.h"

#include "common/base/number.h"
#include "common/table/builder.h"

/* Of a row's entry in the map, with a usual key. */
enum { ROW_OVERHEAD = 100 };

static size_t row_size(const struct latest *latest, const struct value *values)
{
    return values ? ROW_OVERHEAD + values_size(values, latest->table->columns.count) : 0;
}

static int metadata_index(const struct latest *latest, enum metadata which)
{
    return table_find_column(latest->table, table_metadata_column(which)->name);
}

static int add_row(struct latest *latest, const struct batch *batch, size_t row, int timestamp,
                   struct buffer *key)
{
    buffer_clear(key);
    for (size_t i = 0; i < batch->slots.count; i++)
        if (latest->table->columns.items[i].key)
            value_append_key(key, batch_value(batch, i, row));

    struct value *values = key->failed ? NULL : batch_copy_row(batch, row);
    struct latest_row *kept =
        values ? map_obtain(&latest->rows, buffer_text(key), key->size, sizeof *kept) : NULL;
    if (!kept) {
        free(values);
        return -1;
    }
    if (kept->values && timestamp >= 0 &&
        values[timestamp].integer < kept->values[timestamp].integer) {
        free(values);
        return 0;
    }
    latest->size += row_size(latest, values) - row_size(latest, kept->values);
    free(kept->values);
    kept->values = values;
    return 0;
}

int latest_decode(const struct latest *latest, struct frame *frame, struct batch *batch,
                  struct error *err)
{
    return batch_load(batch, frame, latest->table, err) < 0 ? -1 : batch_decode_all(batch, err);
}

size_t latest_growth(const struct batch *batch, size_t enough)
{
    size_t size = batch->rows * (ROW_OVERHEAD + batch->slots.count * sizeof(struct value));

    for (size_t i = 0; i < batch->slots.count; i++) {
        for (size_t row = 0; row < batch->rows && size <= enough; row++) {
            struct value value = batch_value(batch, i, row);

            if (value.type == VALUE_TEXT)
                size += strlen(value.text) + 1;
            else if (value.type)
                break;
        }
    }
    return size;
}

int latest_add_batch(struct latest *latest, const struct batch *batch, struct error *err)
{
    struct buffer key = {0};
    int timestamp = metadata_index(latest, METADATA_TIMESTAMP), status = 0;
    int expiry = metadata_index(latest, METADATA_LRT);
    const struct frame_column *expiries = expiry < 0 ? NULL : batch->slots.items[expiry].source;

    latest->first_expiry =
        MIN(latest->first_expiry, frame_column_has_nulls(expiries) ? 0 : expiries->min);
    for (size_t row = 0; status == 0 && row < batch->rows; row++)
        if (add_row(latest, batch, row, timestamp, &key) < 0)
            status = error_no_memory(err);
    buffer_free(&key);
    return status;
}

int latest_add(struct latest *latest, struct frame *frame, struct error *err)
{
    struct batch batch = {0};
    int status =
        latest_decode(latest, frame, &batch, err) < 0 ? -1 : latest_add_batch(latest, &batch, err);

    batch_free(&batch);
    return status;
}

int latest_change_table(struct latest *latest, const struct table *table, struct error *err)
{
    struct latest changed = {.table = table, .is_incomplete = latest->is_incomplete};
    frame_list frames = {0};
    int status = latest_to_frames(latest, &frames, err);

    for (size_t i = 0; status == 0 && i < frames.count; i++)
        status = latest_add(&changed, frames.items[i], err);
    frame_list_free(&frames);
    latest_free(status < 0 ? &changed : latest);
    if (status == 0)
        *latest = changed;
    return status;
}

void latest_forget(struct latest *latest, int64_t now)
{
    int index = metadata_index(latest, METADATA_LRT);

    if (index < 0 || now <= latest->first_expiry)
        return;
    latest->first_expiry = INT64_MAX;
    MAP_EACH (struct latest_row, row, &latest->rows) {
        if (row->values[index].integer >= now) {
            latest->first_expiry = MIN(latest->first_expiry, row->values[index].integer);
            continue;
        }
        latest->size -= row_size(latest, row->values);
        free(row->values);
        map_remove(&latest->rows, row);
    }
}

static int write_rows(const struct table *table, const struct latest_row *row, bool only_one,
                      frame_list *out, struct error *err)
{
    struct frame_label label = {.table = table->full_name};
    struct builder builder = {0};
    int status = builder_add_table(&builder, table, true, err);

    while (row && status == 0) {
        status = builder_add_row(&builder, row->values, err);
        row = only_one ? NULL : map_next(row);
        if (status == 0 && (!row || builder_full(&builder)))
            status =
                frame_list_add(out, builder_finish(&builder, label, COMPRESSION_NONE, err), err);
    }
    builder_free(&builder);
    return status;
}

int latest_to_frames(const struct latest *latest, frame_list *out, struct error *err)
{
    return write_rows(latest->table, map_first(&latest->rows), false, out, err);
}

int latest_find(const struct latest *latest, const struct table *view,
                const struct condition *where, frame_list *out, struct error *err)
{
    struct buffer key = {0};
    bool is_given = true;

    for (size_t i = 0; is_given && i < latest->table->columns.count; i++) {
        const struct column *column = &latest->table->columns.items[i];
        int twin = column->key ? table_find_column(view, column->name) : -1;
        struct value value = twin < 0 ? value_null() : condition_demands(where, (size_t)twin);

        if (column->key && (is_given = value.type == column->type))
            value_append_key(&key, value);
    }
    is_given &= !key.failed;

    const struct latest_row *first =
        is_given ? map_find(&latest->rows, key.data, key.size) : map_first(&latest->rows);
    buffer_free(&key);
    return write_rows(latest->table, first, is_given, out, err);
}

void latest_free(struct latest *latest)
{
    MAP_EACH (struct latest_row, row, &latest->rows)
        free(row->values);
    map_free(&latest->rows);
    latest->size = 0;
}
