#include "common/table/decode.h"

#include "common/base/number.h"
#include "common/table/encode.h"
#include "common/table/vectorized.h"

/* Two varints for each row. */
#define MAX_RUNS_SIZE ((size_t)FRAME_MAX_ROWS * 13)

static bool make_room(struct vector *vector, size_t rows)
{
    size_t capacity = roundup(rows + 1, 64);

    if (capacity > vector->capacity) {
        free(vector->words);
        vector->words =
            aligned_alloc(64, capacity * (sizeof *vector->words + sizeof *vector->present));
        vector->capacity = vector->words ? capacity : 0;
        vector->present = vector->words ? (uint8_t *)(vector->words + capacity) : NULL;
    }
    return vector->words;
}

static struct bytes get_sized_block(struct bytes *in, struct buffer *into, size_t most)
{
    size_t size = bytes_get_unsigned(in, most);
    uint8_t *data = (uint8_t *)buffer_reserve(into, size);

    if (!data)
        return (struct bytes){.failed = true};
    bytes_get_block(in, data, size);
    return (struct bytes){data, data + size, in->failed};
}

/* Starts on a column's payload, and reads its dictionary if it has one. */
static struct bytes open_payload(struct vector *vector, const struct frame_column *column)
{
    struct bytes in = {column->payload, column->payload + column->payload_size, false};

    buffer_clear(&vector->strings);
    buffer_clear(&vector->scratch);
    vector->texts.count = 0;
    if (column->type != VALUE_TEXT)
        return in;

    struct bytes strings = get_sized_block(&in, &vector->strings, FRAME_MAX_TEXT);
    while (!strings.failed && strings.at < strings.end && vector->texts.count < FRAME_MAX_ROWS) {
        const char *text = bytes_get_name(&strings);

        strings.failed |= (const char *)strings.at - text > (ptrdiff_t)VALUE_MAX_TEXT;
        if (!ARRAY_PUSH(vector->texts, text))
            strings.failed = vector->strings.failed = true;
    }
    in.failed |= strings.failed || strings.at != strings.end || column->min < 0 ||
                 (size_t)column->max >= vector->texts.count;
    return in;
}

static void get_presence(struct bytes *in, struct vector *vector, size_t rows, size_t expected)
{
    size_t size = (rows + 7) / 8, found = 0;
    uint8_t *bits = (uint8_t *)buffer_reserve(&vector->scratch, size);

    if (bits)
        bytes_get_block(in, bits, size);
    for (size_t i = 0; bits && !in->failed && i < size; i++) {
        /* Spreads eight bits over eight bytes. */
        uint64_t eight = bits[i] * UINT64_C(0x0101010101010101) & UINT64_C(0x8040201008040201);

        eight = (eight + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7 & UINT64_C(0x0101010101010101);
        memcpy(vector->present + 8 * i, &eight, sizeof eight);
        found += eight * UINT64_C(0x0101010101010101) >> 56;
    }
    in->failed |= found != expected || (bits && rows % 8 && bits[size - 1] >> rows % 8);
}

static void get_runs(struct bytes *in, struct vector *vector, const struct frame_column *column)
{
    struct bytes runs = get_sized_block(in, &vector->scratch, MAX_RUNS_SIZE);
    size_t done = 0;

    while (!runs.failed && runs.at < runs.end) {
        uint64_t offset = bytes_get_unsigned(&runs, (uint64_t)column->max - (uint64_t)column->min);
        size_t length = bytes_get_unsigned(&runs, column->present - done);

        fill_words(vector->words + done, length, (int64_t)((uint64_t)column->min + offset));
        done += length;
    }
    in->failed |= runs.failed || done != column->present;
}

typedef const uint8_t *restrict plane_list[sizeof(uint64_t)];

/* `planes` is a constant wherever this is inlined. Halves take half as many instructions. Returns
 * the largest offset. */
static inline __attribute__((always_inline)) uint64_t join_so_many(uint64_t *restrict words,
                                                                   const plane_list from,
                                                                   size_t count, uint64_t min,
                                                                   unsigned planes)
{
    uint32_t largest_low = 0;
    uint64_t largest = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t halves[2] = {0};

#pragma GCC unroll 8
        for (unsigned plane = 0; plane < planes; plane++)
            halves[plane / 4] |= (uint32_t)from[plane][i] << plane % 4 * 8;

        uint64_t offset = (uint64_t)halves[1] << 32 | halves[0];
        if (planes <= 4)
            largest_low = MAX(largest_low, halves[0]);
        else
            largest = MAX(largest, offset);
        words[i] = min + offset;
    }
    return largest | largest_low;
}

VECTORIZED static uint64_t join_planes(uint64_t *restrict words, const plane_list from,
                                       size_t count, uint64_t min, unsigned planes)
{
#define JOIN_IF(number) planes == (number) ? join_so_many(words, from, count, min, number):
    return JOIN_IF(1) JOIN_IF(2) JOIN_IF(3) JOIN_IF(4) JOIN_IF(5) JOIN_IF(6) JOIN_IF(7)
        join_so_many(words, from, count, min, 8);
}

VECTORIZED static uint64_t largest_offset(const uint64_t *words, size_t count, uint64_t min)
{
    uint64_t largest = 0;

    for (size_t i = 0; i < count; i++)
        largest = MAX(largest, words[i] - min);
    return largest;
}

/* Returns the largest offset. */
static uint64_t sum_deltas(uint64_t *words, size_t count, uint64_t min, unsigned planes)
{
    uint64_t mask = UINT64_MAX >> (64 - 8 * planes), sum = 0;

#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        sum += words[i];
        words[i] = min + (sum & mask);
    }
    return largest_offset(words, count, min);
}

static void get_planes(struct bytes *in, struct vector *vector, const struct frame_column *column)
{
    uint64_t *words = (uint64_t *)vector->words, min = (uint64_t)column->min;
    size_t count = column->present;
    unsigned planes = plane_count(column);
    char *room = buffer_reserve(&vector->scratch, count * planes);
    bool has_deltas = column->encoding == ENCODING_DELTAS;
    plane_list from = {0};

    in->failed |= !room || !planes;
    for (unsigned i = 0; i < planes && !in->failed; i++)
        from[i] = bytes_see_block(in, room + i * count, count);
    if (in->failed)
        return;

    uint64_t largest = join_planes(words, from, count, has_deltas ? 0 : min, planes);
    in->failed = (has_deltas ? sum_deltas(words, count, min, planes) : largest) >
                 (uint64_t)column->max - min;
}

/* Moves the words from the front to their own rows. It has no branch to mispredict. */
static void spread(struct vector *vector, size_t rows, size_t present)
{
    int64_t *restrict words = vector->words;
    const uint8_t *restrict flags = vector->present;

    words[present] = 0;
    for (size_t row = rows; row--;) {
        present -= flags[row];
        words[row] = words[present] & -(int64_t)flags[row];
    }
}

static bool get_payload(struct vector *vector, const struct frame_column *column, size_t rows)
{
    struct bytes in = open_payload(vector, column);

    if (column->present < rows)
        get_presence(&in, vector, rows, column->present);
    else
        memset(vector->present, 1, rows);
    if (column->encoding == ENCODING_CONSTANT)
        fill_words(vector->words, column->present, column->min);
    else if (column->encoding == ENCODING_RUNS)
        get_runs(&in, vector, column);
    else
        get_planes(&in, vector, column);
    if (!in.failed && column->present < rows)
        spread(vector, rows, column->present);
    return !in.failed && in.at == in.end;
}

static int explain_failure(const struct vector *vector, const struct frame_column *column,
                           struct error *err)
{
    if (vector->strings.failed || vector->scratch.failed)
        return error_no_memory(err);
    return error_set(err, "damaged frame: column %s cannot be decoded", column->name);
}

int decode_patterns(uint16_t *numbers, const struct frame *frame, struct error *err)
{
    const struct frame_patterns *patterns = &frame->patterns;
    struct bytes in = {patterns->payload, patterns->payload + patterns->payload_size, false};
    uint8_t *low = (uint8_t *)(numbers + frame->rows), *high = low + frame->rows;
    size_t rows = frame->rows, seen = 0;
    bool unknown = false;

    bytes_get_block(&in, low, rows);
    bytes_get_block(&in, high, rows);
    for (size_t row = 0; !in.failed && row < rows; row++) {
        size_t code = low[row] | (size_t)high[row] << 8;

        unknown |= code > seen;
        numbers[row] = (uint16_t)(code ? code - 1 : seen);
        seen += !code;
    }
    if (in.failed || in.at != in.end || unknown || seen != patterns->count)
        return error_set(err, "damaged frame: its patterns cannot be decoded");
    return 0;
}

/* No row comes before its pattern's entry, so this can work in place, from the back. */
static void follow_patterns(struct vector *vector, const struct frame_column *column, size_t rows,
                            const uint16_t *restrict numbers)
{
    int64_t *restrict words = vector->words;
    uint8_t *restrict present = vector->present;

    if (!frame_column_has_nulls(column))
        memset(present, 1, rows);
    else
        for (size_t row = rows; row--;)
            present[row] = present[numbers[row]];
    for (size_t row = rows; row--;)
        words[row] = words[numbers[row]];
}

int decode_column(struct vector *vector, const struct frame_column *column, size_t rows,
                  const uint16_t *numbers, struct error *err)
{
    if (!make_room(vector, rows))
        return error_no_memory(err);
    vector->texts.count = 0;
    vector->type = column ? column->type : VALUE_NULL;
    if (vector->type == VALUE_NULL) {
        memset(vector->words, 0, rows * sizeof *vector->words);
        memset(vector->present, 0, rows);
        return 0;
    }
    if (!get_payload(vector, column, column->length))
        return explain_failure(vector, column, err);
    if (column->by_pattern && numbers)
        follow_patterns(vector, column, rows, numbers);
    return 0;
}

int decode_dictionary(struct vector *vector, const struct frame_column *column, struct error *err)
{
    vector->texts.count = 0;
    if (!frame_column_has_values(column))
        return 0;
    return open_payload(vector, column).failed ? explain_failure(vector, column, err) : 0;
}

void vector_free(struct vector *vector)
{
    free(vector->words);
    free(vector->texts.items);
    buffer_free(&vector->strings);
    buffer_free(&vector->scratch);
    *vector = (struct vector){0};
}
