/* Arithmetic and logic on one row's numbers, worked out a column at a time. It gives SQLite's
 * values, and gives up where an integer might overflow, since SQLite would then turn to reals. */
#pragma once

#include "common/compute/selection.h"

enum formula_kind {
    FORMULA_COLUMN,
    FORMULA_CONSTANT,
    FORMULA_TEST, /* a condition on its operand, which is a column */
    FORMULA_SAME, /* its operand's words, under its own type */
    FORMULA_IS_NULL,
    FORMULA_TO_INTEGER,
    FORMULA_TO_REAL,
    FORMULA_TO_EXACT_REAL, /* for comparing, where it must not round */
    FORMULA_ADD,
    FORMULA_SUBTRACT,
    FORMULA_MULTIPLY,
    FORMULA_DIVIDE,
    FORMULA_REMAINDER,
    FORMULA_LESS,
    FORMULA_EQUAL,
    FORMULA_AND,
    FORMULA_OR,
    FORMULA_CASE, /* the second operand where the first is true, and else the third */
};

/* Both operands of an operator have one type. A truth is an integer. */
struct formula {
    enum formula_kind kind;
    enum value_type type;
    struct formula *operands[3];
    size_t column;
    struct value constant;
    struct condition *test;
};

void formula_free(struct formula *formula); /* accepts NULL */
/* The values may still need selection_fill(). */
bool formula_apply(const struct formula *formula, struct selection *selection, struct values *out);

/* A WHERE clause: what minimums, maximums and dictionaries can settle, and the rest. Either may be
 * NULL. */
struct criteria {
    struct condition *condition;
    struct formula *formula;
};

bool criteria_apply(struct criteria criteria, struct selection *selection, struct frame *frame,
                    const struct table *table);
void criteria_free(struct criteria *criteria);
