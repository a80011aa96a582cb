#include "common/table/condition.h"

#include "common/table/like.h"
#include "common/table/timestamp.h"
#include "common/table/vectorized.h"

#include <math.h>

bool condition_can_compare(enum condition_kind kind, const struct column *column,
                           struct value *literal)
{
    int64_t microseconds;

    if (kind == CONDITION_LIKE)
        return column->type == VALUE_TEXT && literal->type == VALUE_TEXT;
    if (column->type == VALUE_REAL && literal->type == VALUE_INTEGER &&
        literal->integer >= -EXACT_REAL && literal->integer <= EXACT_REAL)
        *literal = value_real((double)literal->integer);
    else if (column->type == VALUE_INTEGER && literal->type == VALUE_REAL &&
             fabs(literal->real) <= EXACT_REAL && literal->real == (double)(int64_t)literal->real)
        *literal = value_integer((int64_t)literal->real);
    else if (column->type == VALUE_TIMESTAMP && literal->type == VALUE_TEXT &&
             timestamp_parse(literal->text, &microseconds))
        *literal = value_timestamp(microseconds);
    return column->type == literal->type;
}

static struct condition *create(enum condition_kind kind, size_t text_size)
{
    struct condition *condition = calloc(1, sizeof *condition + text_size);

    if (condition)
        condition->kind = kind;
    return condition;
}

struct condition *condition_test(enum condition_kind kind, size_t column, struct value literal)
{
    size_t text_size = literal.type == VALUE_TEXT ? strlen(literal.text) + 1 : 0;
    struct condition *test = create(kind, text_size);

    if (!test)
        return NULL;
    if (text_size)
        literal.text = memcpy(test + 1, literal.text, text_size);
    test->column = column;
    test->literal = literal;
    return test;
}

static struct condition *wrap(enum condition_kind kind, struct condition *operand)
{
    struct condition *wrapper = operand ? create(kind, 0) : NULL;

    if (wrapper)
        wrapper->operands = wrapper->last = operand;
    else
        condition_free(operand);
    return wrapper;
}

struct condition *condition_never(void)
{
    return create(CONDITION_OR, 0);
}

struct condition *condition_not(struct condition *operand)
{
    return wrap(CONDITION_NOT, operand);
}

/* A chain stays one flat list, so that its length costs no stack. */
struct condition *condition_join(enum condition_kind kind, struct condition *left,
                                 struct condition *right)
{
    if (left && left->kind != kind)
        left = wrap(kind, left);
    if (!left || !right) {
        condition_free(left);
        condition_free(right);
        return NULL;
    }
    *(left->last ? &left->last->next : &left->operands) = right;
    left->last = right;
    return left;
}

void condition_free(struct condition *condition)
{
    for (struct condition *next; condition; condition = next) {
        next = condition->next;
        condition_free(condition->operands);
        free(condition);
    }
}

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

    const struct vector *vector = batch_column(inquiry.batch, column, inquiry.err);
    if (!vector)
        return -1;
    choose_range(inquiry.chosen, vector, inquiry.batch->rows, range, inquiry.truth);
    return VERDICT_SOME_ROWS;
}

static bool text_passes(const struct condition *test, const char *text)
{
    if (test->kind == CONDITION_LIKE)
        return like_matches(test->literal.text, text);

    int order = strcmp(text, test->literal.text);
    return test->kind == CONDITION_LESS      ? order < 0
           : test->kind == CONDITION_GREATER ? order > 0
                                             : order == 0;
}

/* Each distinct text is tested once. */
static int inquire_text(const struct condition *test, struct inquiry inquiry)
{
    const struct batch_slot *slot = &inquiry.batch->slots.items[test->column];
    const struct vector *vector = batch_dictionary(inquiry.batch, test->column, inquiry.err);
    size_t passed = 0, rows = inquiry.batch->rows;

    if (!vector)
        return -1;
    uint8_t *passes = malloc(vector->texts.count);
    if (!passes)
        return error_no_memory(inquiry.err);
    for (size_t code = 0; code < vector->texts.count; code++)
        passed += passes[code] = text_passes(test, vector->texts.items[code]) == inquiry.truth;

    int verdict = VERDICT_SOME_ROWS;
    if (!passed)
        verdict = VERDICT_NO_ROW;
    else if (passed == vector->texts.count && !frame_column_has_nulls(slot->source))
        verdict = VERDICT_ALL_ROWS;
    else if (!batch_column(inquiry.batch, test->column, inquiry.err))
        verdict = -1;
    for (size_t i = 0; verdict == VERDICT_SOME_ROWS && i < rows; i++)
        inquiry.chosen[i] = vector->present[i] & passes[vector->words[i]];
    free(passes);
    return verdict;
}

static int inquire_null(size_t column, struct inquiry inquiry)
{
    const struct frame_column *source = inquiry.batch->slots.items[column].source;

    if (frame_column_has_values(source) != frame_column_has_nulls(source))
        return frame_column_has_nulls(source) == inquiry.truth ? VERDICT_ALL_ROWS : VERDICT_NO_ROW;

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

    if (!(further.chosen = malloc(inquiry.batch->rows)))
        return error_no_memory(inquiry.err);
    for (const struct condition *operand = list->operands; operand; operand = operand->next) {
        int found = inquire(operand, verdict == neutral ? inquiry : further);

        if (found == neutral)
            continue;
        if (found == VERDICT_SOME_ROWS && verdict == VERDICT_SOME_ROWS)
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
        return inquire_text(condition, inquiry);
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
    return verdict == VERDICT_SOME_ROWS ? (int)verdict_of(chosen, batch->rows) : verdict;
}

static bool literals_differ(struct value a, struct value b)
{
    if (a.type == VALUE_TEXT)
        return strcmp(a.text, b.text) != 0;
    return a.type == VALUE_REAL ? a.real != b.real : a.integer != b.integer;
}

struct value condition_demands(const struct condition *condition, size_t column)
{
    struct value value = value_null();

    if (condition && condition->kind == CONDITION_EQUAL && condition->column == column)
        return condition->literal;
    if (condition && condition->kind == CONDITION_AND)
        for (const struct condition *operand = condition->operands; operand && !value.type;
             operand = operand->next)
            value = condition_demands(operand, column);
    return value;
}

struct condition *condition_of_demands(const struct condition *condition, size_t column_count)
{
    struct condition *all = NULL;

    for (size_t column = 0; column < column_count; column++) {
        struct value value = condition_demands(condition, column);
        struct condition *test = value.type ? condition_test(CONDITION_EQUAL, column, value) : NULL;

        if (test)
            all = all ? condition_join(CONDITION_AND, all, test) : test;
    }
    return all;
}

bool condition_excludes(const struct condition *a, const struct table *a_table,
                        const struct condition *b, const struct table *b_table)
{
    for (size_t i = 0; a && b && i < a_table->columns.count; i++) {
        const struct column *column = &a_table->columns.items[i];
        struct value one = condition_demands(a, i);
        int twin = one.type ? table_find_column(b_table, column->name) : -1;

        if (twin < 0 || strcmp(b_table->columns.items[twin].alias, column->alias) != 0)
            continue;

        struct value other = condition_demands(b, (size_t)twin);
        if (other.type && literals_differ(one, other))
            return true;
    }
    return false;
}

bool condition_uses(const struct condition *condition, size_t column)
{
    for (const struct condition *operand = condition ? condition->operands : NULL; operand;
         operand = operand->next)
        if (condition_uses(operand, column))
            return true;
    return condition && condition->kind > CONDITION_NOT && condition->column == column;
}
