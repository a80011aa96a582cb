/* The rows of a frame, for reading. Each column is decoded when it is first asked for.
 * Start with the batch zeroed, and use it from one thread at a time. */
#pragma once

#include "common/table/decode.h"
#include "common/table/table.h"

struct batch_slot {
    const struct frame_column *source;
    struct vector vector;
    bool decoded;
};

struct batch {
    struct frame *frame;
    size_t rows;
    ARRAY(struct batch_slot) slots;
    ARRAY(uint16_t) pattern_numbers; /* of each row, once a column has needed them */
};

/* Shows `frame`, which it shares, with the columns of `table`: they are matched by name, and
 * those that the frame lacks are NULL. Without a table it has the frame's own columns. */
int batch_load(struct batch *batch, struct frame *frame, const struct table *table,
               struct error *err);
const struct vector *batch_column(struct batch *batch, size_t column, struct error *err);
/* Like batch_column(), but only `texts` is sure to be filled in. The column must hold text. */
const struct vector *batch_dictionary(struct batch *batch, size_t column, struct error *err);
/* For a column that goes by pattern, or is all NULL: an entry for each pattern, not each row. */
const struct vector *batch_pattern_column(struct batch *batch, size_t column, struct error *err);
/* Which pattern each row has. The frame must have patterns. */
const uint16_t *batch_pattern_numbers(struct batch *batch, struct error *err);
int batch_decode_all(struct batch *batch, struct error *err);
/* One allocation, for the caller to free, holds a decoded row's values and their text. */
struct value *batch_copy_row(const struct batch *batch, size_t row);
void batch_free(struct batch *batch);

/* The column must have been decoded. */
static inline const struct vector *batch_vector(const struct batch *batch, size_t column)
{
    return &batch->slots.items[column].vector;
}

static inline struct value batch_value(const struct batch *batch, size_t column, size_t row)
{
    return vector_value(batch_vector(batch, column), row);
}
