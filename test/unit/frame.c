#include "common/table/batch.h"
#include "common/table/builder.h"
#include "test/support/check.h"
#include "test/support/dice.h"

#include <math.h>
#include <stdio.h>
#include <xxhash.h>

enum { COLUMNS = 5 };

/* How one column's values are drawn. Between them the shapes reach every encoding. */
struct shape {
    enum value_type type;
    size_t null_one_in, change_one_in;
    unsigned bits;
    bool rising;
    uint64_t base, word;
};

static struct shape random_shape(void)
{
    static const size_t nulls[] = {0, 0, 1, 2, 100}, changes[] = {1, 1, 3, 200, SIZE_MAX};

    return (struct shape){VALUE_INTEGER + dice_below(4),
                          DICE_PICK(nulls),
                          DICE_PICK(changes),
                          1 + (unsigned)dice_below(64),
                          dice_one_in(2),
                          dice_word(),
                          0};
}

static struct value next_value(struct shape *shape)
{
    static const char *const texts[] = {"", "a", "two\nlines", "\xff\xfe", "né", "MPI_Send", "'\""};
    static const double reals[] = {0.0, -0.0, INFINITY, -INFINITY, 5e-324, -1.5};

    if (dice_one_in(shape->change_one_in))
        shape->word = (shape->rising ? shape->word : 0) + (dice_word() >> (64 - shape->bits));

    uint64_t word = shape->base + shape->word;
    if (shape->null_one_in && dice_one_in(shape->null_one_in))
        return value_null();
    if (shape->type == VALUE_TEXT)
        return value_text(texts[word % COUNT_OF(texts)]);
    if (shape->type == VALUE_REAL)
        return value_real(shape->bits < 8 ? reals[word % COUNT_OF(reals)]
                                          : word_to_real((int64_t)word));
    return (struct value){.type = shape->type, .integer = (int64_t)word};
}

/* All columns but the first go by pattern. */
static void add_patterned_row(struct builder *builder, struct value (*cells)[COLUMNS],
                              size_t new_one_in)
{
    static size_t first_rows[FRAME_MAX_ROWS];
    size_t row = builder->rows++, known = builder->pattern_count;
    size_t pattern =
        !known || dice_one_in(new_one_in) ? builder->pattern_count++ : dice_below(known);

    builder->pattern_codes.items[row] = pattern == known ? 0 : (uint16_t)(pattern + 1);
    if (pattern == known)
        first_rows[pattern] = row;
    for (size_t i = 0; i < COLUMNS; i++) {
        struct value value = cells[row][i] = cells[i ? first_rows[pattern] : row][i];

        builder->columns.items[i].by_pattern = i;
        if (value.type && (!i || pattern == known))
            builder_put(&builder->columns.items[i], i ? pattern : row,
                        value.type == VALUE_TEXT ? builder_code(builder, i, value.text, &failure)
                                                 : value_word(value));
    }
}

static struct frame *random_frame(size_t rows, struct value (*cells)[COLUMNS])
{
    struct shape shapes[COLUMNS];
    struct builder builder = {0};
    size_t new_pattern_one_in = dice_one_in(2) ? 0 : 1 + dice_below(20);

    for (size_t i = 0; i < COLUMNS; i++) {
        shapes[i] = random_shape();
        OK(builder_add_column(&builder, (char[]){(char)('a' + i), 0}, shapes[i].type, &failure));
    }
    OK(builder_reserve(&builder, rows, &failure));
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < COLUMNS; i++)
            cells[row][i] = next_value(&shapes[i]);
        if (new_pattern_one_in)
            add_patterned_row(&builder, cells, new_pattern_one_in);
        else
            OK(builder_add_row(&builder, cells[row], &failure));
    }

    struct frame *frame =
        MADE(builder_finish(&builder, (struct frame_label){"v.t", 7, 9}, dice_below(3), &failure));
    builder_free(&builder);
    return frame;
}

static void check_column(struct batch *batch, size_t column, struct value (*cells)[COLUMNS])
{
    const struct frame_column *header = &batch->frame->columns[column];
    size_t present = 0;

    MADE(batch_column(batch, column, &failure));
    for (size_t row = 0; row < batch->rows; row++) {
        struct value found = batch_value(batch, column, row), wanted = cells[row][column];

        CHECK(found.type == wanted.type);
        present += found.type != VALUE_NULL;
        if (found.type == VALUE_TEXT)
            CHECK(!strcmp(found.text, wanted.text));
        else if (found.type)
            CHECK(found.integer == wanted.integer && value_word(found) >= header->min &&
                  value_word(found) <= header->max);
    }
    assert_int_equal(frame_column_has_values(header), present > 0);
    assert_int_equal(frame_column_has_nulls(header), present < batch->rows);
}

TEST(rows_come_back_as_they_went_in)
{
    static const size_t sizes[] = {1, 2, 7, 8, 9, 63, 300, 300, 5000};
    static struct value cells[FRAME_MAX_ROWS][COLUMNS];
    unsigned encodings_seen = 0;
    struct batch batch = {0};

    for (int round = dice_start(400); round >= 0; round--) {
        size_t rows = round == 0 ? FRAME_MAX_ROWS : round == 1 ? 0 : DICE_PICK(sizes);
        struct frame *built = random_frame(rows, cells);
        struct frame *parsed = MADE(frame_parse(built->bytes, built->size, &failure));

        assert_string_equal(parsed->label.table, "v.t");
        CHECK(parsed->rows == rows && parsed->label.origin == 7 && parsed->label.sequence == 9);
        OK(batch_load(&batch, parsed, NULL, &failure));
        for (size_t i = 0; i < COLUMNS; i++) {
            check_column(&batch, i, cells);
            encodings_seen |= 1U << parsed->columns[i].encoding;
        }
        frame_release(built);
        frame_release(parsed);
    }
    assert_int_equal(encodings_seen, 0xf);
    batch_free(&batch);
}

TEST(any_changed_or_missing_byte_is_noticed)
{
    struct value cells[50][COLUMNS];

    for (int round = dice_start(5); round > 0; round--) {
        struct frame *frame = random_frame(COUNT_OF(cells), cells);
        uint8_t *bytes = memcpy(MADE(malloc(frame->size)), frame->bytes, frame->size);

        for (size_t i = 0; i < frame->size; i++) {
            assert_null(frame_parse(bytes, i, &failure));
            bytes[i] ^= 1 << dice_below(8);
            assert_null(frame_parse(bytes, frame->size, &failure));
            bytes[i] = frame->bytes[i];
        }
        free(bytes);
        frame_release(frame);
    }
}

static bool decodes(struct frame *frame)
{
    struct batch batch = {0};
    bool decoded = frame && batch_load(&batch, frame, NULL, &failure) == 0 &&
                   batch_decode_all(&batch, &failure) == 0;

    for (size_t i = 0; decoded && i < frame->column_count; i++) {
        const struct vector *vector = batch_vector(&batch, i);

        for (size_t row = 0; row < frame->rows; row++)
            CHECK(!vector->present[row] || vector->type != VALUE_TEXT ||
                  (size_t)vector->words[row] < vector->texts.count);
    }
    batch_free(&batch);
    frame_release(frame);
    return decoded;
}

/* A publisher can put the right checksum on anything. */
TEST(nonsense_with_a_right_checksum_is_refused_or_harmless)
{
    struct value cells[200][COLUMNS];
    size_t refused = 0;

    for (int round = dice_start(10000); round > 0; round--) {
        struct frame *frame = random_frame(1 + dice_below(COUNT_OF(cells)), cells);
        uint8_t *bytes = memcpy(MADE(malloc(frame->size)), frame->bytes, frame->size);

        for (size_t changes = 1 + dice_below(3); changes; changes--)
            bytes[16 + dice_below(frame->size - 16)] = (uint8_t)dice_word();
        memcpy(bytes + 8, &(uint64_t){XXH3_64bits(bytes + 16, frame->size - 16)}, 8);
        if (!decodes(frame_parse(bytes, frame->size, &failure))) {
            if (!strstr(failure.message, "at most"))
                assert_contains(failure.message, "damaged frame");
            refused++;
        }
        free(bytes);
        frame_release(frame);
    }
    CHECK(refused > 0);
}

/* The example in docs/formats.md. Stored traces depend on these bytes. */
TEST(the_format_is_as_specified)
{
    static const struct value rows[][2] = {
        {{VALUE_INTEGER, {5}}, {VALUE_TEXT, .text = "up"}},
        {{VALUE_INTEGER, {7}}, {VALUE_NULL, {0}}},
        {{VALUE_INTEGER, {6}}, {VALUE_TEXT, .text = "up"}},
    };
    struct builder builder = {0};
    struct buffer hex = {0};

    OK(builder_add_column(&builder, "n", VALUE_INTEGER, &failure));
    OK(builder_add_column(&builder, "s", VALUE_TEXT, &failure));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        OK(builder_add_row(&builder, rows[i], &failure));

    struct frame *frame = MADE(
        builder_finish(&builder, (struct frame_label){"v.t", 1, 0}, COMPRESSION_NONE, &failure));
    for (size_t i = 0; i < frame->size; i++)
        buffer_printf(&hex, "%02x", frame->bytes[i]);
    assert_string_equal(buffer_text(&hex), "f75247013200000072864514b0432dff0203762e7400010000"
                                           "6e0011000a02040c000201"
                                           "73000301000007030c7570000405");
    buffer_free(&hex);
    frame_release(frame);
    builder_free(&builder);
}

TEST(a_row_that_does_not_suit_leaves_the_builder_as_it_was)
{
    struct builder builder = {0};

    OK(builder_add_column(&builder, "s", VALUE_TEXT, &failure));
    OK(builder_add_column(&builder, "n", VALUE_INTEGER, &failure));
    CHECK(builder_add_row(&builder, (struct value[]){value_text("a"), value_text("b")}, &failure) <
          0);
    assert_string_equal(failure.message, "column n holds an integer, not text");
    OK(builder_add_row(&builder, (struct value[]){value_null(), value_integer(1)}, &failure));

    struct frame *frame =
        MADE(builder_finish(&builder, (struct frame_label){.table = ""}, 0, &failure));
    CHECK(frame->rows == 1 && frame->columns[0].present == 0 && frame->columns[1].min == 1);
    frame_release(frame);
    builder_free(&builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_come_back_as_they_went_in),
        cmocka_unit_test(any_changed_or_missing_byte_is_noticed),
        cmocka_unit_test(nonsense_with_a_right_checksum_is_refused_or_harmless),
        cmocka_unit_test(the_format_is_as_specified),
        cmocka_unit_test(a_row_that_does_not_suit_leaves_the_builder_as_it_was),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
