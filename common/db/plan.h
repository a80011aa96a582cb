/* How one place in a statement reads a table: which of SQLite's constraints the scan applies.
 * SQLite still tests every constraint itself, so a plan may always admit too many rows. */
#pragma once

#include "common/db/sqlite_value.h"
#include "common/table/condition.h"

/* Constraint N of a plan gets its operand as argument N of xFilter. */
struct constraint {
    size_t column;
    unsigned char op; /* SQLITE_INDEX_CONSTRAINT_* */
    enum { OPERAND_CONSTANT, OPERAND_VARYING, OPERAND_LIST } operand;
};

struct plan {
    const struct table *table;
    ARRAY(struct constraint) constraints;
    int ordered_by;        /* the column of numbers by whose range a join finds its rows; or -1 */
    uint64_t used_columns; /* the top bit stands for all further columns too */
};

/* Fills a zeroed plan, and tells SQLite its cost. False if memory ran out. */
bool plan_choose(struct plan *plan, const struct table *table, double rows,
                 sqlite3_index_info *info);

/* The condition for these operands, or NULL for all rows. */
struct condition *plan_condition(const struct plan *plan, sqlite3_value **operands,
                                 bool only_constants);

static inline bool plan_uses(const struct plan *plan, size_t column)
{
    return plan->used_columns >> (column < 63 ? column : 63) & 1;
}

/* Whether the constraint is one by which a join finds its rows. */
static inline bool constraint_is_key(const struct constraint *constraint)
{
    return constraint->op == SQLITE_INDEX_CONSTRAINT_EQ && constraint->operand == OPERAND_VARYING;
}

/* 1 if a join's operand is an upper bound of a column of numbers, -1 if a lower one, and else 0. */
static inline int constraint_side(const struct plan *plan, const struct constraint *constraint)
{
    unsigned char op = constraint->op;

    if (constraint->operand != OPERAND_VARYING ||
        plan->table->columns.items[constraint->column].type == VALUE_TEXT)
        return 0;
    return (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE) -
           (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE);
}
