/* Finds the rows of a batch that meet a condition. */
#include "common/base/number.h"
#include "common/table/condition.h"
#include "common/table/like.h"
#include "common/table/vectorized.h"

enum { TABLE_BYTES_PER_ROW = 64 };

/* What is asked of a batch: the rows where a condition is true, or those where it is false. A row
 * with a NULL may be neither. */
struct inquiry {
    struct batch *batch;
    bool truth;
    uint8_t *chosen;
    struct error *err;
};

static int inquire(const struct condition *condition, struct inquiry inquiry);

/* The words that pass a test of a number. There are none if low > high. */
struct range {
    int64_t low, high;
};

static struct range range_of(const struct condition *test)
{
    struct range equal = {value_word(test->literal), value_word(test->literal)};
    struct range none = {INT64_MAX, INT64_MIN};

    if (test->literal.type == VALUE_REAL && test->literal.real == 0)
        equal = (struct range){word_from_real(-0.0), word_from_real(0.0)};
    if (test->kind == CONDITION_LESS)
        return equal.low == INT64_MIN ? none : (struct range){INT64_MIN, equal.low - 1};
    if (test->kind == CONDITION_GREATER)
        return equal.high == INT64_MAX ? none : (struct range){equal.high + 1, INT64_MAX};
    return equal;
}

VECTORIZED static void choose_range(uint8_t *restrict chosen, const struct vector *vector,
                                    size_t rows, struct range range, bool inside)
{
    const int64_t *restrict words = vector->words;
    const uint8_t *restrict present = vector->present;

    for (size_t i = 0; i < rows; i++)
        chosen[i] = present[i] & (((words[i] >= range.low) & (words[i] <= range.high)) == inside);
}

static int inquire_range(size_t column, struct range range, struct inquiry inquiry)
{
    const struct frame_column *source = inquiry.batch->slots.items[column].source;
    bool all_inside = source->min >= range.low && source->max <= range.high;
    bool all_outside = source->max < range.low || source->min > range.high;

    if (inquiry.truth ? all_outside : all_inside)
        return VERDICT_NO_ROW;
    if ((all_inside || all_outside) && !frame_column_has_nulls(source))
        return VERDICT_ALL_ROWS;
    if (!inquiry.chosen)
        return VERDICT_SOME_ROWS;

    const struct vector *vector = batch_column(inquiry.batch, column, inquiry.err);
    if (!vector)
        return -1;
    choose_range(inquiry.chosen, vector, inquiry.batch->rows, range, inquiry.truth);
    return VERDICT_SOME_ROWS;
}

static bool text_passes(const struct condition *test, const char *text)
{
    for (const struct condition *operand = test->operands; operand; operand = operand->next)
        if (text_passes(operand, text))
            return true;
    if (test->kind == CONDITION_OR || test->kind == CONDITION_LIKE)
        return test->kind == CONDITION_LIKE && like_matches(test->literal.text, text);

    int order = strcmp(text, test->literal.text);
    return test->kind == CONDITION_LESS      ? order < 0
           : test->kind == CONDITION_GREATER ? order > 0
                                             : order == 0;
}

/* `passes` has a mark for each word from `min` on, and the first also serves for NULLs. */
static int choose_by_table(size_t column, const uint8_t *passes, int64_t min,
                           struct inquiry inquiry)
{
    const struct vector *vector = batch_column(inquiry.batch, column, inquiry.err);
    uint8_t *restrict chosen = inquiry.chosen;
    size_t rows = inquiry.batch->rows;

    if (!vector)
        return -1;

    const int64_t *restrict words = vector->words;
    const uint8_t *restrict present = vector->present;
    if (frame_column_has_nulls(inquiry.batch->slots.items[column].source))
        for (size_t i = 0; i < rows; i++)
            chosen[i] = present[i] & passes[((uint64_t)words[i] - (uint64_t)min) * present[i]];
    else
#pragma GCC unroll 8
        for (size_t i = 0; i < rows; i++)
            chosen[i] = passes[words[i] - min];
    return VERDICT_SOME_ROWS;
}

/* Each distinct text is tested once. Where the codes that pass are a range, that is quicker to
 * test. */
static int inquire_text(const struct condition *test, size_t column, struct inquiry inquiry)
{
    const struct vector *vector =
        inquiry.chosen ? batch_dictionary(inquiry.batch, column, inquiry.err) : NULL;
    struct range range = {INT64_MAX, INT64_MIN};
    int64_t passed = 0;

    if (!vector)
        return inquiry.chosen ? -1 : VERDICT_SOME_ROWS;

    uint8_t *passes = malloc(vector->texts.count);
    if (!passes)
        return error_no_memory(inquiry.err);
    for (int64_t code = 0; code < (int64_t)vector->texts.count; code++) {
        bool is_true = text_passes(test, vector->texts.items[code]);

        passes[code] = is_true == inquiry.truth;
        passed += is_true;
        range = is_true ? (struct range){MIN(range.low, code), code} : range;
    }

    int verdict = !passed || passed == range.high - range.low + 1
                      ? inquire_range(column, range, inquiry)
                      : choose_by_table(column, passes, 0, inquiry);
    free(passes);
    return verdict;
}

/* An OR of several tests of one column, as IN makes. */
static bool is_choice(const struct condition *list)
{
    const struct condition *first = list->operands;

    for (const struct condition *operand = first; operand; operand = operand->next)
        if (operand->column != first->column ||
            (operand->kind != CONDITION_EQUAL && operand->kind != CONDITION_LIKE))
            return false;
    return list->kind == CONDITION_OR && first && first->next && first->next->next;
}

/* For a column of numbers that lie close together. */
static int inquire_numbers(const struct condition *list, struct inquiry inquiry)
{
    const struct frame_column *source = inquiry.batch->slots.items[list->operands->column].source;
    size_t size = (size_t)(source->max - source->min) + 1;
    uint8_t *passes = malloc(size);

    if (!passes)
        return error_no_memory(inquiry.err);
    memset(passes, !inquiry.truth, size);
    for (const struct condition *test = list->operands; test; test = test->next)
        if (test->literal.integer >= source->min && test->literal.integer <= source->max)
            passes[test->literal.integer - source->min] = inquiry.truth;

    int verdict = memchr(passes, 1, size)
                      ? choose_by_table(list->operands->column, passes, source->min, inquiry)
                      : VERDICT_NO_ROW;
    free(passes);
    return verdict;
}

static int inquire_null(size_t column, struct inquiry inquiry)
{
    const struct frame_column *source = inquiry.batch->slots.items[column].source;

    if (frame_column_has_values(source) != frame_column_has_nulls(source))
        return frame_column_has_nulls(source) == inquiry.truth ? VERDICT_ALL_ROWS : VERDICT_NO_ROW;
    if (!inquiry.chosen)
        return VERDICT_SOME_ROWS;

    const struct vector *vector = batch_column(inquiry.batch, column, inquiry.err);
    if (!vector)
        return -1;
    for (size_t i = 0; i < inquiry.batch->rows; i++)
        inquiry.chosen[i] = vector->present[i] ^ inquiry.truth;
    return VERDICT_SOME_ROWS;
}

VECTORIZED static void combine(uint8_t *restrict chosen, const uint8_t *other, size_t rows,
                               bool both)
{
    for (size_t i = 0; i < rows; i++)
        chosen[i] = both ? chosen[i] & other[i] : chosen[i] | other[i];
}

/* An AND is true, and an OR false, where every operand is. */
static int inquire_list(const struct condition *list, struct inquiry inquiry)
{
    bool every = (list->kind == CONDITION_AND) == inquiry.truth;
    int neutral = every ? VERDICT_ALL_ROWS : VERDICT_NO_ROW, verdict = neutral;
    struct inquiry further = inquiry;

    if (inquiry.chosen && !(further.chosen = malloc(inquiry.batch->rows)))
        return error_no_memory(inquiry.err);
    for (const struct condition *operand = list->operands; operand; operand = operand->next) {
        int found = inquire(operand, verdict == neutral ? inquiry : further);

        if (found == neutral)
            continue;
        if (found == VERDICT_SOME_ROWS && verdict == VERDICT_SOME_ROWS && inquiry.chosen)
            combine(inquiry.chosen, further.chosen, inquiry.batch->rows, every);
        verdict = found;
        if (found != VERDICT_SOME_ROWS)
            break;
    }
    free(further.chosen);
    return verdict;
}

static int inquire(const struct condition *condition, struct inquiry inquiry)
{
    const struct frame_column *listed =
        is_choice(condition) ? inquiry.batch->slots.items[condition->operands->column].source
                             : NULL;

    if (listed && listed->type == VALUE_TEXT && listed->present)
        return inquire_text(condition, condition->operands->column, inquiry);
    if (listed && listed->present && listed->type == VALUE_INTEGER && inquiry.chosen &&
        (uint64_t)listed->max - (uint64_t)listed->min < inquiry.batch->rows * TABLE_BYTES_PER_ROW)
        return inquire_numbers(condition, inquiry);
    if (condition->kind == CONDITION_AND || condition->kind == CONDITION_OR)
        return inquire_list(condition, inquiry);
    if (condition->kind == CONDITION_NOT) {
        inquiry.truth = !inquiry.truth;
        return inquire(condition->operands, inquiry);
    }
    if (condition->kind == CONDITION_IS_NULL)
        return inquire_null(condition->column, inquiry);
    if (!frame_column_has_values(inquiry.batch->slots.items[condition->column].source))
        return VERDICT_NO_ROW;
    if (condition->literal.type == VALUE_TEXT)
        return inquire_text(condition, condition->column, inquiry);
    return inquire_range(condition->column, range_of(condition), inquiry);
}

enum verdict verdict_of(const uint8_t *chosen, size_t rows)
{
    if (!memchr(chosen, 1, rows))
        return VERDICT_NO_ROW;
    return memchr(chosen, 0, rows) ? VERDICT_SOME_ROWS : VERDICT_ALL_ROWS;
}

int condition_apply(const struct condition *condition, struct batch *batch, uint8_t *chosen,
                    struct error *err)
{
    if (!batch->rows)
        return VERDICT_NO_ROW;
    if (!condition)
        return VERDICT_ALL_ROWS;

    int verdict = inquire(condition, (struct inquiry){batch, true, chosen, err});
    return verdict == VERDICT_SOME_ROWS && chosen ? (int)verdict_of(chosen, batch->rows) : verdict;
}
