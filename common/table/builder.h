/* Gathers rows, and encodes them as frames. Use a builder from one thread at a time.
 *
 * builder_add_row() is the usual way in. A caller that counts nanoseconds reserves rows, writes
 * their cells with builder_put() or builder_put_run(), and advances `rows` itself. Only such a
 * caller may set `by_pattern`: it then puts a cell in those columns for each new pattern, and a
 * code in `pattern_codes` for each row, as encode_patterns() takes them. */
#pragma once

#include "common/table/dictionary.h"
#include "common/table/encode.h"
#include "common/table/table.h"

/* Larger batches no longer fit the cache, and smaller ones compress worse. */
#define BUILDER_ROWS 16384

struct builder_column {
    int64_t *words; /* of the rows that are not NULL */
    size_t word_count;
    uint8_t *present;
    uint32_t *repeats;
    bool in_runs, by_pattern;
    enum value_type type; /* VALUE_NULL takes the type of the first value */
    char *name;
    struct dictionary dictionary;
};

struct builder {
    size_t rows, capacity, text_size;
    ARRAY(struct builder_column) columns;
    size_t pattern_count;
    ARRAY(uint16_t) pattern_codes;
    struct encoder encoder;
    struct buffer out;
};

/* Start with a zeroed builder, and add the columns before any row. */
int builder_add_column(struct builder *builder, const char *name, enum value_type type,
                       struct error *err);
/* Adds the columns of `table` under their stored names, with or without its metadata. */
int builder_add_table(struct builder *builder, const struct table *table, bool metadata,
                      struct error *err);
void builder_free(struct builder *builder);

/* Takes one value for each column. It adds the whole row or nothing. */
int builder_add_row(struct builder *builder, const struct value *values, struct error *err);
/* Whether it is time for builder_finish(). */
static inline bool builder_full(const struct builder *builder)
{
    return builder->rows >= BUILDER_ROWS || builder->text_size >= VALUE_MAX_TEXT / 2;
}
/* Encodes the rows, and leaves the builder empty even if that fails. */
struct frame *builder_finish(struct builder *builder, struct frame_label label,
                             enum compression compression, struct error *err);
/* Appends the rows to `out` as an uncompressed frame, if the builder is full or they are the last.
 */
int builder_spill(struct builder *builder, bool is_last, frame_list *out, struct error *err);
void builder_discard(struct builder *builder);
/* Keeps only the first rows. No column may go in runs or by pattern. */
void builder_truncate(struct builder *builder, size_t rows);

/* Makes room for `rows` in all. */
int builder_reserve(struct builder *builder, size_t rows, struct error *err);
/* The word for `text` in this column, until the next builder_finish(); or -1. */
int64_t builder_code(struct builder *builder, size_t index, const char *text, struct error *err);

/* Rows must come in rising order; those passed over are NULL. */
static inline void builder_put(struct builder_column *column, size_t row, int64_t word)
{
    column->words[column->word_count++] = word;
    column->present[row] = 1;
}

/* For a column whose `words` the caller has filled for every row. */
static inline void builder_put_all(struct builder_column *column, size_t rows)
{
    column->word_count = rows;
    memset(column->present, 1, rows);
}

/* Within a frame, a column takes either runs or single rows. */
static inline void builder_put_run(struct builder_column *column, size_t row, size_t count,
                                   int64_t word)
{
    column->in_runs = true;
    column->repeats[column->word_count] = (uint32_t)count;
    column->words[column->word_count++] = word;
    memset(column->present + row, 1, count);
}
