/* Encodes one column of a frame. decode.c is its mirror. */
#pragma once

#include "common/table/bytes.h"
#include "common/table/frame.h"

/* A column's rows, with nothing stored for the NULLs. */
struct raw_column {
    const char *name;
    enum value_type type;
    bool by_pattern; /* each pattern then counts as one row */
    size_t rows;
    const uint8_t *present; /* 0 or 1 for each row, and zeros up to a multiple of 8 */
    const int64_t *words;
    size_t word_count;
    const uint32_t *repeats;         /* how many rows each word fills; NULL for one each */
    const struct buffer *dictionary; /* for text: the strings that the words number */
};

/* Memory to use again from column to column. Start with it zeroed. */
struct encoder {
    enum compression compression;
    struct buffer payload, scratch;
};

/* Appends the column to the frame begun in `out`, whose `failed` reports a lack of memory. */
void encode_column(struct encoder *encoder, struct buffer *out, const struct raw_column *raw);
/* Each row's code is 0 for the first row of a pattern, and else 1 more than the pattern's number.
 * The result lasts until the encoder is next used. */
struct frame_patterns encode_patterns(struct encoder *encoder, const uint16_t *codes, size_t rows,
                                      size_t count);
/* Appends a column with the same value in every row. */
void encode_constant(struct buffer *out, size_t rows, const char *name, struct value value);
void encoder_free(struct encoder *encoder);

/* How many bytes a word needs once the minimum is taken off it. */
static inline unsigned plane_count(const struct frame_column *column)
{
    uint64_t range = (uint64_t)column->max - (uint64_t)column->min;

    return range ? (71 - (unsigned)__builtin_clzll(range)) / 8 : 0;
}
