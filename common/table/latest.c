#include "common/table/latest.h"

#include "common/table/builder.h"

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
    free(kept->values);
    kept->values = values;
    return 0;
}

int latest_decode(const struct latest *latest, struct frame *frame, struct batch *batch,
                  struct error *err)
{
    return batch_load(batch, frame, latest->table, err) < 0 ? -1 : batch_decode_all(batch, err);
}

int latest_add_batch(struct latest *latest, const struct batch *batch, struct error *err)
{
    struct buffer key = {0};
    int timestamp = metadata_index(latest, METADATA_TIMESTAMP), status = 0;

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
    struct latest changed = {.table = table};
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

void latest_forget(struct latest *latest, enum metadata column, int64_t limit)
{
    int index = metadata_index(latest, column);

    MAP_EACH (struct latest_row, row, &latest->rows) {
        if (index >= 0 && row->values[index].integer < limit) {
            free(row->values);
            map_remove(&latest->rows, row);
        }
    }
}

int latest_to_frames(const struct latest *latest, frame_list *out, struct error *err)
{
    struct frame_label label = {.table = latest->table->full_name};
    struct builder builder = {0};
    int status = builder_add_table(&builder, latest->table, true, err);

    for (struct latest_row *row = map_first(&latest->rows); row && status == 0;) {
        status = builder_add_row(&builder, row->values, err);
        row = map_next(row);
        if (status == 0 && (!row || builder_full(&builder)))
            status =
                frame_list_add(out, builder_finish(&builder, label, COMPRESSION_NONE, err), err);
    }
    builder_free(&builder);
    return status;
}

void latest_free(struct latest *latest)
{
    MAP_EACH (struct latest_row, row, &latest->rows)
        free(row->values);
    map_free(&latest->rows);
}
