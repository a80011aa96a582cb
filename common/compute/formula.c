#include "common/compute/formula.h"

#include "common/base/number.h"
#include "common/compute/operators.h"

void formula_free(struct formula *formula)
{
    for (size_t i = 0; formula && i < COUNT_OF(formula->operands); i++)
        formula_free(formula->operands[i]);
    if (formula)
        condition_free(formula->test);
    free(formula);
}

/* Each of these operators has its extremes where its operands have theirs. */
static bool bound_by_corners(enum formula_kind kind, const struct values *in, struct values *out)
{
    *out = (struct values){.min = INT64_MAX, .max = INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        __int128 a = corner & 1 ? in[0].max : in[0].min, b = corner & 2 ? in[1].max : in[1].min;
        __int128 result = kind == FORMULA_ADD        ? a + b
                          : kind == FORMULA_SUBTRACT ? a - b
                          : kind == FORMULA_MULTIPLY ? a * b
                                                     : a / b;

        if (result != (int64_t)result)
            return false;
        out->min = MIN(out->min, (int64_t)result);
        out->max = MAX(out->max, (int64_t)result);
    }
    return true;
}

static bool bound_division(enum formula_kind kind, const struct values *in, struct values *out)
{
    if (in[0].min == INT64_MIN)
        return false;
    if (kind == FORMULA_DIVIDE && in[1].min > 0)
        return bound_by_corners(kind, in, out);

    int64_t reach = MAX(in[0].max, -in[0].min);
    if (kind == FORMULA_REMAINDER && in[1].min > 0)
        reach = MIN(reach, in[1].max - 1);
    *out = (struct values){.min = in[0].min >= 0 && in[1].min >= 0 ? 0 : -reach,
                           .max = reach,
                           .may_be_null = in[1].min <= 0 && in[1].max >= 0};
    return true;
}

/* Finds what can be known without the words. False if an integer might overflow. */
static bool bound(const struct formula *formula, const struct values *in, struct values *out)
{
    *out = (struct values){.min = INT64_MIN, .max = INT64_MAX};
    switch (formula->kind) {
    case FORMULA_TO_INTEGER:
        out->min = word_to_integer(in[0].min);
        out->max = word_to_integer(in[0].max);
        return true;
    case FORMULA_TO_REAL:
    case FORMULA_TO_EXACT_REAL:
        out->min = word_from_real((double)in[0].min);
        out->max = word_from_real((double)in[0].max);
        return formula->kind == FORMULA_TO_REAL ||
               (in[0].min >= -EXACT_REAL && in[0].max <= EXACT_REAL);
    case FORMULA_ADD:
    case FORMULA_SUBTRACT:
    case FORMULA_MULTIPLY:
    case FORMULA_DIVIDE:
    case FORMULA_REMAINDER:
        if (formula->type == VALUE_INTEGER)
            return (formula->kind >= FORMULA_DIVIDE ? bound_division
                                                    : bound_by_corners)(formula->kind, in, out);
        *out = (struct values){.min = word_from_real(-__builtin_inf()),
                               .max = word_from_real(__builtin_inf()),
                               .may_be_null = true};
        return true;
    case FORMULA_CASE:
        *out = (struct values){.min = MIN(in[1].min, in[2].min), .max = MAX(in[1].max, in[2].max)};
        return true;
    default:
        *out = (struct values){.max = formula->kind != FORMULA_IS_NULL || in[0].may_be_null};
        return true;
    }
}

static bool apply_test(const struct formula *formula, struct selection *selection,
                       struct values *column, struct values *out)
{
    if (!selection_test(selection, formula->test, out))
        return false;
    if (!column->may_be_null)
        return true;
    if (!selection_fill(selection, column) || !selection_fill(selection, out))
        return false;
    out->present = column->present;
    out->may_be_null = column->may_be_null;
    return true;
}

static bool apply_operator(const struct formula *formula, struct selection *selection,
                           struct values *in, size_t count, struct values *out)
{
    if (!bound(formula, in, out))
        return selection_give_up(selection);
    for (size_t i = 0; formula->kind != FORMULA_IS_NULL && i < count; i++)
        out->may_be_null |= in[i].may_be_null;
    if (values_are_constant(out))
        return true;
    for (size_t i = 0; i < count; i++)
        if (!selection_fill(selection, &in[i]))
            return false;

    struct room room = selection_room(selection);
    if (!(out->words = room.words))
        return false;
    operator_apply(formula, in, selection->count, room, out->may_be_null);
    out->may_be_null = out->may_be_null && memchr(room.present, 0, selection->count);
    out->present = out->may_be_null ? room.present : NULL;
    return true;
}

bool formula_apply(const struct formula *formula, struct selection *selection, struct values *out)
{
    struct values in[COUNT_OF(formula->operands)] = {0};
    size_t count = 0;

    for (; count < COUNT_OF(in) && formula->operands[count]; count++)
        if (!formula_apply(formula->operands[count], selection, &in[count]))
            return false;
    if (formula->kind == FORMULA_COLUMN)
        *out = selection_column(selection, formula->column);
    else if (formula->kind == FORMULA_CONSTANT)
        *out = (struct values){.min = value_word(formula->constant),
                               .max = value_word(formula->constant),
                               .may_be_null = !formula->constant.type};
    else if (formula->kind == FORMULA_SAME)
        *out = in[0];
    else if (formula->kind == FORMULA_TEST)
        return apply_test(formula, selection, &in[0], out);
    else
        return apply_operator(formula, selection, in, count, out);
    return true;
}

bool criteria_apply(struct criteria criteria, struct selection *selection, struct frame *frame,
                    const struct table *table)
{
    struct values truth;

    if (!selection_load(selection, frame, table, criteria.condition))
        return false;
    if (!criteria.formula || !selection->count)
        return true;
    if (!formula_apply(criteria.formula, selection, &truth) || !selection_fill(selection, &truth))
        return false;
    selection_narrow(selection, &truth);
    return true;
}

void criteria_free(struct criteria *criteria)
{
    condition_free(criteria->condition);
    formula_free(criteria->formula);
    *criteria = (struct criteria){0};
}
