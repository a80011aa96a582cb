#include "common/table/builder.h"

#include "common/base/number.h"

int builder_add_column(struct builder *builder, const char *name, enum value_type type,
                       struct error *err)
{
    char *copy = strdup(name);

    if (copy && ARRAY_PUSH(builder->columns, (struct builder_column){.name = copy, .type = type}))
        return 0;
    free(copy);
    return error_no_memory(err);
}

int builder_add_table(struct builder *builder, const struct table *table, bool metadata,
                      struct error *err)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];

        if ((metadata || !column->metadata) &&
            builder_add_column(builder, column_stored_name(column), column->type, err) < 0)
            return -1;
    }
    return 0;
}

void builder_free(struct builder *builder)
{
    for (size_t i = 0; i < builder->columns.count; i++) {
        struct builder_column *column = &builder->columns.items[i];

        free(column->words);
        free(column->present);
        free(column->repeats);
        free(column->name);
        dictionary_free(&column->dictionary);
    }
    free(builder->columns.items);
    free(builder->pattern_codes.items);
    encoder_free(&builder->encoder);
    buffer_free(&builder->out);
    *builder = (struct builder){0};
}

static bool grow_column(struct builder_column *column, size_t from, size_t to)
{
    int64_t *words = reallocarray(column->words, to, sizeof *words);
    uint32_t *repeats = reallocarray(column->repeats, to, sizeof *repeats);
    uint8_t *present = realloc(column->present, to);

    column->words = words ? words : column->words;
    column->repeats = repeats ? repeats : column->repeats;
    column->present = present ? present : column->present;
    if (present)
        memset(present + from, 0, to - from);
    return words && repeats && present;
}

int builder_reserve(struct builder *builder, size_t rows, struct error *err)
{
    if (rows <= builder->capacity)
        return 0;
    if (rows > FRAME_MAX_ROWS)
        return error_set(err, "a batch holds at most %d rows", FRAME_MAX_ROWS);

    size_t capacity = MIN(roundup(MAX(rows, builder->capacity * 4), 8), FRAME_MAX_ROWS);
    for (size_t i = 0; i < builder->columns.count; i++)
        if (!grow_column(&builder->columns.items[i], builder->capacity, capacity))
            return error_no_memory(err);
    if (!ARRAY_RESERVE(builder->pattern_codes, capacity))
        return error_no_memory(err);
    builder->capacity = capacity;
    return 0;
}

int64_t builder_code(struct builder *builder, size_t index, const char *text, struct error *err)
{
    struct builder_column *column = &builder->columns.items[index];

    if (column->dictionary.count == 1 && !strcmp(column->dictionary.texts.data, text))
        return 0;

    struct dictionary_probe probe = dictionary_probe(&column->dictionary, text);
    int64_t code = dictionary_find(&column->dictionary, probe);
    if (code >= 0)
        return code;
    if (probe.size > VALUE_MAX_TEXT)
        return error_set(err, "text in column %s is longer than %zu MB", column->name,
                         VALUE_MAX_TEXT / MIB);
    if ((code = dictionary_add(&column->dictionary, probe)) < 0)
        return error_no_memory(err);
    builder->text_size += probe.size;
    return code;
}

/* Writes the value's word just past the column's end, where it does not count yet. */
static int stage(struct builder *builder, size_t index, struct value value, struct error *err)
{
    struct builder_column *column = &builder->columns.items[index];
    int64_t word = value_word(value);

    if (column->type != value.type && column->type != VALUE_NULL)
        return error_set(err, "column %s holds %s, not %s", column->name,
                         value_type_name(column->type), value_type_name(value.type));
    if (value.type == VALUE_TEXT && (word = builder_code(builder, index, value.text, err)) < 0)
        return -1;
    column->words[column->word_count] = word;
    return 0;
}

int builder_add_row(struct builder *builder, const struct value *values, struct error *err)
{
    size_t count = builder->columns.count, row = builder->rows;

    if (builder_reserve(builder, row + 1, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (values[i].type != VALUE_NULL && stage(builder, i, values[i], err) < 0)
            return -1;
    for (size_t i = 0; i < count; i++) {
        struct builder_column *column = &builder->columns.items[i];

        if (values[i].type != VALUE_NULL) {
            column->type = values[i].type;
            column->word_count++;
            column->present[row] = 1;
        }
    }
    builder->rows++;
    return 0;
}

static void encode(struct builder *builder, struct builder_column *column)
{
    struct raw_column raw = {
        .name = column->name,
        .type = column->type,
        .by_pattern = column->by_pattern,
        .rows = column->by_pattern ? builder->pattern_count : builder->rows,
        .present = column->present,
        .words = column->words,
        .word_count = column->word_count,
        .repeats = column->in_runs ? column->repeats : NULL,
        .dictionary = &column->dictionary.texts,
    };

    encode_column(&builder->encoder, &builder->out, &raw);
}

void builder_truncate(struct builder *builder, size_t rows)
{
    for (size_t i = 0; i < builder->columns.count; i++) {
        struct builder_column *column = &builder->columns.items[i];

        for (size_t row = rows; row < builder->rows; row++) {
            column->word_count -= column->present[row];
            column->present[row] = 0;
        }
    }
    builder->rows = rows;
}

void builder_discard(struct builder *builder)
{
    for (size_t i = 0; i < builder->columns.count; i++) {
        struct builder_column *column = &builder->columns.items[i];

        if (column->word_count)
            memset(column->present, 0, column->by_pattern ? builder->pattern_count : builder->rows);
        column->word_count = 0;
        column->in_runs = false;
        dictionary_clear(&column->dictionary);
    }
    builder->rows = builder->text_size = builder->pattern_count = 0;
}

struct frame *builder_finish(struct builder *builder, struct frame_label label,
                             enum compression compression, struct error *err)
{
    builder->encoder.compression = compression;
    frame_begin(&builder->out, label, builder->rows, builder->columns.count,
                encode_patterns(&builder->encoder, builder->pattern_codes.items, builder->rows,
                                builder->pattern_count));
    builder->out.failed |= builder->encoder.payload.failed;
    for (size_t i = 0; i < builder->columns.count; i++)
        encode(builder, &builder->columns.items[i]);
    builder_discard(builder);
    return frame_end(&builder->out, err);
}

int builder_spill(struct builder *builder, bool is_last, frame_list *out, struct error *err)
{
    if (!builder->rows || !(is_last || builder_full(builder)))
        return 0;
    return frame_list_add(
        out, builder_finish(builder, (struct frame_label){.table = ""}, COMPRESSION_NONE, err),
        err);
}
