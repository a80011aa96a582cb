/* Decodes one column of a frame, which anyone may have written. encode.c is its mirror. */
#pragma once

#include "common/table/frame.h"

/* A decoded column. Start with it zeroed; decoding into it again reuses its memory. */
struct vector {
    enum value_type type;
    int64_t *words;            /* one for each row, and 0 in a NULL's; for text, dictionary codes */
    uint8_t *present;          /* 0 or 1 for each row */
    ARRAY(const char *) texts; /* the dictionary */
    size_t capacity;
    struct buffer strings, scratch;
};

/* Gives each row's pattern number. `numbers` needs room for twice the frame's rows. */
int decode_patterns(uint16_t *numbers, const struct frame *frame, struct error *err);
/* A missing `column` decodes as NULLs. A column by pattern needs `numbers`; without them it gives
 * its own entries, and `rows` counts those. */
int decode_column(struct vector *vector, const struct frame_column *column, size_t rows,
                  const uint16_t *numbers, struct error *err);
/* Fills in only `texts`. */
int decode_dictionary(struct vector *vector, const struct frame_column *column, struct error *err);
void vector_free(struct vector *vector);

/* Text is valid until the vector changes. */
static inline struct value vector_value(const struct vector *vector, size_t row)
{
    if (!vector->present[row])
        return value_null();
    if (vector->type == VALUE_TEXT)
        return value_text(vector->texts.items[vector->words[row]]);
    return value_from_word(vector->type, vector->words[row]);
}
