#include "common/table/encode.h"

#include "common/table/vectorized.h"

/* Runs pay when they are this long on average. */
enum { WORTHWHILE_RUN = 32, DELTA_SAMPLES = 32 };

/* Finds the minimum and maximum, and returns the number of runs. */
VECTORIZED static size_t survey(const int64_t *words, size_t count, struct frame_column *column)
{
    int64_t min = words[0], max = words[0];
    size_t runs = 1;

    for (size_t i = 1; i < count; i++) {
        min = words[i] < min ? words[i] : min;
        max = words[i] > max ? words[i] : max;
        runs += words[i] != words[i - 1];
    }
    column->min = min;
    column->max = max;
    return runs;
}

static int bit_length(uint64_t number)
{
    return number ? 64 - __builtin_clzll(number) : 0;
}

static bool deltas_are_smaller(const int64_t *words, size_t count, int64_t min)
{
    int saved_bits = 0, samples = 0;

    for (size_t i = 1; i < count; i += count / DELTA_SAMPLES + 1, samples++) {
        uint64_t delta = (uint64_t)words[i] - (uint64_t)words[i - 1];

        saved_bits += bit_length((uint64_t)words[i] - (uint64_t)min) -
                      bit_length((int64_t)delta < 0 ? -delta : delta);
    }
    return saved_bits > 3 * samples;
}

static enum encoding choose_encoding(const struct raw_column *raw, struct frame_column *column)
{
    size_t runs = survey(raw->words, raw->word_count, column);

    if (column->min == column->max)
        return ENCODING_CONSTANT;
    if (raw->repeats || runs * WORTHWHILE_RUN <= raw->word_count)
        return ENCODING_RUNS;
    return deltas_are_smaller(raw->words, raw->word_count, column->min) ? ENCODING_DELTAS
                                                                        : ENCODING_OFFSETS;
}

static void put_presence(struct encoder *encoder, const struct raw_column *raw)
{
    size_t size = (raw->rows + 7) / 8;
    uint8_t *bits = (uint8_t *)buffer_reserve(&encoder->scratch, size);

    if (!bits)
        return;
    for (size_t i = 0; i < size; i++) {
        uint64_t eight;

        memcpy(&eight, raw->present + 8 * i, sizeof eight);
        bits[i] = (uint8_t)(eight * UINT64_C(0x0102040810204080) >> 56); /* gathers the low bits */
    }
    bytes_put_block(&encoder->payload, bits, size, encoder->compression);
}

static void put_sized_block(struct encoder *encoder, const struct buffer *block)
{
    bytes_put_unsigned(&encoder->payload, block->size);
    bytes_put_block(&encoder->payload, block->data, block->size, encoder->compression);
}

static void put_runs(struct encoder *encoder, const struct raw_column *raw, int64_t min)
{
    for (size_t i = 0; i < raw->word_count;) {
        int64_t word = raw->words[i];
        size_t length = 0;

        for (; i < raw->word_count && raw->words[i] == word; i++)
            length += raw->repeats ? raw->repeats[i] : 1;
        bytes_put_unsigned(&encoder->scratch, (uint64_t)word - (uint64_t)min);
        bytes_put_unsigned(&encoder->scratch, length);
    }
    put_sized_block(encoder, &encoder->scratch);
    encoder->scratch.size = 0;
}

VECTORIZED static void cut_plane(uint8_t *restrict plane, const int64_t *words, size_t count,
                                 const struct frame_column *column, unsigned shift)
{
    uint64_t min = (uint64_t)column->min;

    if (column->encoding == ENCODING_OFFSETS) {
        for (size_t i = 0; i < count; i++)
            plane[i] = (uint8_t)(((uint64_t)words[i] - min) >> shift);
        return;
    }
    plane[0] = (uint8_t)(((uint64_t)words[0] - min) >> shift);
    for (size_t i = 1; i < count; i++)
        plane[i] = (uint8_t)(((uint64_t)words[i] - (uint64_t)words[i - 1]) >> shift);
}

/* The bytes of one significance are alike, so each plane of them compresses well alone. */
static void put_planes(struct encoder *encoder, const struct raw_column *raw,
                       const struct frame_column *column)
{
    uint8_t *plane = (uint8_t *)buffer_reserve(&encoder->scratch, raw->word_count);

    for (unsigned i = 0; plane && i < plane_count(column); i++) {
        cut_plane(plane, raw->words, raw->word_count, column, 8 * i);
        bytes_put_plane(&encoder->payload, plane, raw->word_count, encoder->compression);
    }
}

static size_t count_present(const struct raw_column *raw)
{
    size_t present = raw->repeats ? 0 : raw->word_count;

    for (size_t i = 0; raw->repeats && i < raw->word_count; i++)
        present += raw->repeats[i];
    return present;
}

void encode_column(struct encoder *encoder, struct buffer *out, const struct raw_column *raw)
{
    struct frame_column column = {.type = raw->type,
                                  .by_pattern = raw->by_pattern,
                                  .length = raw->rows,
                                  .present = count_present(raw)};

    buffer_clear(&encoder->payload);
    buffer_clear(&encoder->scratch);
    if (column.present) {
        column.encoding = choose_encoding(raw, &column);
        if (raw->type == VALUE_TEXT)
            put_sized_block(encoder, raw->dictionary);
        if (column.present < raw->rows)
            put_presence(encoder, raw);
        if (column.encoding == ENCODING_RUNS)
            put_runs(encoder, raw, column.min);
        else if (column.encoding != ENCODING_CONSTANT)
            put_planes(encoder, raw, &column);
    }
    column.payload = (const uint8_t *)encoder->payload.data;
    column.payload_size = encoder->payload.size;
    frame_put_column(out, raw->name, &column);
    out->failed |= encoder->payload.failed || encoder->scratch.failed;
}

VECTORIZED static void cut_codes(uint8_t *restrict plane, const uint16_t *codes, size_t count,
                                 unsigned shift)
{
    for (size_t i = 0; i < count; i++)
        plane[i] = (uint8_t)(codes[i] >> shift);
}

struct frame_patterns encode_patterns(struct encoder *encoder, const uint16_t *codes, size_t rows,
                                      size_t count)
{
    buffer_clear(&encoder->payload);
    buffer_clear(&encoder->scratch);

    uint8_t *plane = count ? (uint8_t *)buffer_reserve(&encoder->scratch, rows) : NULL;
    for (unsigned shift = 0; plane && shift < 16; shift += 8) {
        cut_codes(plane, codes, rows, shift);
        bytes_put_block(&encoder->payload, plane, rows, encoder->compression);
    }
    encoder->payload.failed |= encoder->scratch.failed;
    return (struct frame_patterns){count, (const uint8_t *)encoder->payload.data,
                                   encoder->payload.size};
}

void encode_constant(struct buffer *out, size_t rows, const char *name, struct value value)
{
    bool text = value.type == VALUE_TEXT;
    struct encoder encoder = {0};
    struct buffer dictionary = {.data = text ? (char *)value.text : NULL,
                                .size = text ? strlen(value.text) + 1 : 0};
    struct raw_column raw = {
        .name = name,
        .type = value.type,
        .rows = rows,
        .words = &(int64_t){text ? 0 : value_word(value)},
        .word_count = value.type != VALUE_NULL,
        .repeats = &(uint32_t){(uint32_t)rows},
        .dictionary = &dictionary,
    };

    encode_column(&encoder, out, &raw);
    encoder_free(&encoder);
}

void encoder_free(struct encoder *encoder)
{
    buffer_free(&encoder->payload);
    buffer_free(&encoder->scratch);
}
