#include "common/table/batch.h"

#include "common/base/number.h"

#include <strings.h>

static const struct frame_column *match_column(const struct frame *frame, size_t position,
                                               const char *name)
{
    if (position < frame->column_count && !strcmp(frame->columns[position].name, name))
        return &frame->columns[position];
    return frame_find_column(frame, name);
}

/* Memory is kept from frame to frame, and would add up if each had its large texts elsewhere. */
static void shed_texts(struct batch_slot *slot)
{
    size_t room = slot->vector.strings.capacity;

    if (room > MIB && room / 4 > frame_column_text_size(slot->source))
        buffer_free(&slot->vector.strings);
}

int batch_load(struct batch *batch, struct frame *frame, const struct table *table,
               struct error *err)
{
    size_t count = table ? table->columns.count : frame->column_count;

    if (!ARRAY_RESERVE(batch->slots, count))
        return error_no_memory(err);
    frame_share(frame);
    frame_release(batch->frame);
    batch->frame = frame;
    batch->rows = batch->pattern_numbers.count = 0;
    batch->slots.count = count;
    for (size_t i = 0; i < count; i++) {
        const struct column *wanted = table ? &table->columns.items[i] : NULL;
        const struct frame_column *source =
            wanted ? match_column(frame, i, column_stored_name(wanted)) : &frame->columns[i];

        if (wanted && frame_column_has_values(source) && source->type != wanted->type)
            return error_set(err, "column %s holds %s, not %s", wanted->name,
                             value_type_name(wanted->type), value_type_name(source->type));
        batch->slots.items[i].source = source;
        batch->slots.items[i].decoded = false;
        shed_texts(&batch->slots.items[i]);
    }
    batch->rows = frame->rows;
    return 0;
}

const uint16_t *batch_pattern_numbers(struct batch *batch, struct error *err)
{
    if (batch->pattern_numbers.count)
        return batch->pattern_numbers.items;
    if (!ARRAY_RESERVE(batch->pattern_numbers, 2 * batch->rows)) {
        error_no_memory(err);
        return NULL;
    }
    if (decode_patterns(batch->pattern_numbers.items, batch->frame, err) < 0)
        return NULL;
    batch->pattern_numbers.count = batch->rows;
    return batch->pattern_numbers.items;
}

const struct vector *batch_pattern_column(struct batch *batch, size_t column, struct error *err)
{
    struct batch_slot *slot = &batch->slots.items[column];

    slot->decoded = false;
    return decode_column(&slot->vector, slot->source, batch->frame->patterns.count, NULL, err) < 0
               ? NULL
               : &slot->vector;
}

const struct vector *batch_column(struct batch *batch, size_t column, struct error *err)
{
    struct batch_slot *slot = &batch->slots.items[column];

    if (slot->decoded)
        return &slot->vector;
    if ((slot->source && slot->source->by_pattern && !batch_pattern_numbers(batch, err)) ||
        decode_column(&slot->vector, slot->source, batch->rows, batch->pattern_numbers.items, err) <
            0)
        return NULL;
    slot->decoded = true;
    return &slot->vector;
}

const struct vector *batch_dictionary(struct batch *batch, size_t column, struct error *err)
{
    struct batch_slot *slot = &batch->slots.items[column];

    if (!slot->decoded && decode_dictionary(&slot->vector, slot->source, err) < 0)
        return NULL;
    return &slot->vector;
}

int batch_decode_all(struct batch *batch, struct error *err)
{
    for (size_t i = 0; i < batch->slots.count; i++)
        if (!batch_column(batch, i, err))
            return -1;
    return 0;
}

struct value *batch_copy_row(const struct batch *batch, size_t row)
{
    struct value values[FRAME_MAX_COLUMNS];
    size_t count = batch->slots.count;

    for (size_t i = 0; i < count; i++)
        values[i] = batch_value(batch, i, row);

    struct value *copy = count ? malloc(values_size(values, count)) : NULL;
    if (copy)
        values_copy(copy, values, count);
    return copy;
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->slots.capacity; i++)
        vector_free(&batch->slots.items[i].vector);
    free(batch->slots.items);
    free(batch->pattern_numbers.items);
    frame_release(batch->frame);
    *batch = (struct batch){0};
}
