#include "common/table/condition.h"

#include "common/table/like.h"
#include "common/table/timestamp.h"

#include <math.h>

bool condition_can_compare(enum condition_kind kind, const struct column *column,
                           struct value *literal)
{
    int64_t microseconds;

    if (kind == CONDITION_LIKE)
        return column->type == VALUE_TEXT && literal->type == VALUE_TEXT &&
               strlen(literal->text) <= LIKE_MAX_PATTERN;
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

struct condition *condition_copy(const struct condition *condition)
{
    struct condition *copy = condition_test(condition->kind, condition->column, condition->literal);

    for (const struct condition *operand = condition->operands; copy && operand;
         operand = operand->next)
        copy = condition_join(condition->kind, copy, condition_copy(operand));
    return copy;
}

void condition_free(struct condition *condition)
{
    for (struct condition *next; condition; condition = next) {
        next = condition->next;
        condition_free(condition->operands);
        free(condition);
    }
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

struct condition *condition_of_demands(const struct condition *condition, const struct table *table,
                                       bool only_keys)
{
    struct condition *all = NULL;

    for (size_t column = 0; column < table->columns.count; column++) {
        struct value value = only_keys && !table->columns.items[column].key
                                 ? value_null()
                                 : condition_demands(condition, column);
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
