/* The quick ways to spell and read numbers, against the C library's. */
#include "common/sql/exact.h"
#include "test/support/check.h"
#include "test/support/dice.h"

#include <stdio.h>

static struct value read_back(const char *type, const char *text)
{
    char scratch[VALUE_SPELLING_SIZE];
    struct column column = {.name = "n"};
    struct value value;

    CHECK(column_set_type(&column, type));
    OK(column_read_exactly(&column, text, &value, scratch, &failure));
    return value;
}

TEST(integers_are_spelt_as_by_printf_and_read_back)
{
    char scratch[VALUE_SPELLING_SIZE], expected[VALUE_SPELLING_SIZE];

    for (int left = dice_start(50000); left > 0; left--) {
        int64_t integer = left < 20 ? (left % 2 ? INT64_MAX - left / 2 : INT64_MIN + left / 2 - 1)
                                    : (int64_t)dice_word() >> dice_below(64);

        snprintf(expected, sizeof expected, "%lld", (long long)integer);
        assert_string_equal(value_spell(value_integer(integer), scratch), expected);
        assert_int_equal(read_back("BIGINT", expected).integer, integer);
    }
}

TEST(short_reals_are_spelt_as_by_printf_and_read_back)
{
    static const double divisors[] = {1, 10, 1e3, 1e6, 1e7, 1e9};
    char scratch[VALUE_SPELLING_SIZE], expected[VALUE_SPELLING_SIZE];

    for (int left = dice_start(50000); left > 0; left--) {
        double real = (double)((int64_t)dice_word() >> (16 + dice_below(48))) / DICE_PICK(divisors);
        int size = snprintf(expected, sizeof expected, "%.15g", real);

        if (!strpbrk(expected, ".e"))
            memcpy(expected + size, ".0", 3);
        assert_string_equal(value_spell(value_real(real), scratch), expected);
        CHECK(read_back("DOUBLE", expected).real == real);
    }
}

TEST(what_would_be_cut_or_is_no_number_is_refused)
{
    static const char *const cases[][2] = {
        {"BIGINT", "9223372036854775808"},
        {"BIGINT", "1.0000000000000000001"},
        {"INTEGER", "2147483648"},
        {"INTEGER", "1--2"},
        {"INTEGER", "0x10"},
        {"DOUBLE", "1e400"},
        {"DOUBLE", "1e-400"},
        {"DOUBLE", "100000000000000000001"},
        {"DOUBLE", "'1'"},
        {"TIME", "01:02:03.5"},
    };
    char scratch[VALUE_SPELLING_SIZE];
    struct column column = {.name = "n"};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(column_set_type(&column, cases[i][0]));
        if (column_read_exactly(&column, cases[i][1], &(struct value){0}, scratch, &failure) == 0)
            STOP("%s took %s", cases[i][0], cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_spelt_as_by_printf_and_read_back),
        cmocka_unit_test(short_reals_are_spelt_as_by_printf_and_read_back),
        cmocka_unit_test(what_would_be_cut_or_is_no_number_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
