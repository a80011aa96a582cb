#include "common/db/plan.h"

#include "common/base/number.h"

#include <math.h>

/* A scan tests each value of a list in turn, so beyond this SQLite's own lookup is faster. */
enum { MAX_LIST = 64 };
/* A table of more rows may not fit in memory, so a range is no reason to put it there. */
#define MAX_RANGED_ROWS 2e7

static const struct comparison {
    unsigned char op;
    enum condition_kind kind;
    bool negated;
} comparisons[] = {
    {SQLITE_INDEX_CONSTRAINT_EQ, CONDITION_EQUAL, false},
    {SQLITE_INDEX_CONSTRAINT_NE, CONDITION_EQUAL, true},
    {SQLITE_INDEX_CONSTRAINT_LT, CONDITION_LESS, false},
    {SQLITE_INDEX_CONSTRAINT_GE, CONDITION_LESS, true},
    {SQLITE_INDEX_CONSTRAINT_GT, CONDITION_GREATER, false},
    {SQLITE_INDEX_CONSTRAINT_LE, CONDITION_GREATER, true},
    {SQLITE_INDEX_CONSTRAINT_ISNULL, CONDITION_IS_NULL, false},
    {SQLITE_INDEX_CONSTRAINT_ISNOTNULL, CONDITION_IS_NULL, true},
    {SQLITE_INDEX_CONSTRAINT_LIKE, CONDITION_LIKE, false},
};

static const struct comparison *find_comparison(unsigned char op)
{
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (comparisons[i].op == op)
            return &comparisons[i];
    return NULL;
}

/* SQLite knows no cost for setting up, but the inner table of a join must be held in memory. A
 * cost that grows faster than the rows makes it put the smaller table there. */
static void estimate(sqlite3_index_info *info, double rows, bool by_key, bool by_range)
{
    rows = MAX(rows, 100);
    info->estimatedCost =
        pow(rows, 1.5) / (by_key ? 2 : 1) / (by_range && rows < MAX_RANGED_ROWS ? 1000 : 1);
    info->estimatedRows = by_key || by_range ? 1 : (sqlite3_int64)rows;
}

/* Returns whether the column is bounded on both sides. */
static bool choose_order(struct plan *plan)
{
    const struct constraint *all = plan->constraints.items;

    plan->ordered_by = -1;
    for (size_t i = 0; i < plan->constraints.count; i++) {
        int side = constraint_side(plan, &all[i]);

        plan->ordered_by = side ? (int)all[i].column : plan->ordered_by;
        for (size_t k = 0; side && k < i; k++)
            if (all[k].column == all[i].column && constraint_side(plan, &all[k]) == -side)
                return true;
    }
    return false;
}

bool plan_choose(struct plan *plan, const struct table *table, double rows,
                 sqlite3_index_info *info)
{
    bool by_key = false;

    plan->table = table;
    plan->used_columns = info->colUsed;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *offered = &info->aConstraint[i];
        const struct comparison *comparison = find_comparison(offered->op);
        struct constraint taken = {(size_t)offered->iColumn, offered->op, OPERAND_VARYING};
        sqlite3_value *constant;

        if (!offered->usable || offered->iColumn < 0 || !comparison ||
            sqlite3_stricmp(sqlite3_vtab_collation(info, i),
                            table->columns.items[offered->iColumn].type == VALUE_TIMESTAMP
                                ? TIMESTAMP_COLLATION
                                : "BINARY") != 0)
            continue;
        if (offered->op == SQLITE_INDEX_CONSTRAINT_EQ && sqlite3_vtab_in(info, i, 1))
            taken.operand = OPERAND_LIST;
        else if (comparison->kind == CONDITION_IS_NULL ||
                 sqlite3_vtab_rhs_value(info, i, &constant) == SQLITE_OK)
            taken.operand = OPERAND_CONSTANT;
        else if (offered->op == SQLITE_INDEX_CONSTRAINT_EQ && i >= 32)
            continue; /* it could be a list that SQLite cannot hand over whole */
        if (!ARRAY_PUSH(plan->constraints, taken))
            return false;
        info->aConstraintUsage[i].argvIndex = (int)plan->constraints.count;
        by_key |= constraint_is_key(&taken);
    }
    estimate(info, rows, by_key, choose_order(plan));
    return true;
}

static struct condition *compare(const struct plan *plan, const struct constraint *constraint,
                                 sqlite3_value *operand)
{
    const struct comparison *comparison = find_comparison(constraint->op);
    struct value literal = value_null();

    if (comparison->kind != CONDITION_IS_NULL &&
        (!value_from_sqlite(operand, &literal) ||
         !condition_can_compare(comparison->kind, &plan->table->columns.items[constraint->column],
                                &literal)))
        return NULL;

    struct condition *test = condition_test(comparison->kind, constraint->column, literal);
    return comparison->negated ? condition_not(test) : test;
}

static struct condition *compare_list(const struct plan *plan, const struct constraint *constraint,
                                      sqlite3_value *list)
{
    struct condition *any = NULL;
    sqlite3_value *item;
    int status = sqlite3_vtab_in_first(list, &item);

    for (int count = 0; status == SQLITE_OK && count < MAX_LIST; count++) {
        struct condition *test = compare(plan, constraint, item);

        if (!(any = any ? condition_join(CONDITION_OR, any, test) : test))
            return NULL;
        status = sqlite3_vtab_in_next(list, &item);
    }
    if (status == SQLITE_DONE)
        return any;
    condition_free(any);
    return NULL;
}

struct condition *plan_condition(const struct plan *plan, sqlite3_value **operands,
                                 bool only_constants)
{
    struct condition *all = NULL;

    for (size_t i = 0; i < plan->constraints.count; i++) {
        const struct constraint *constraint = &plan->constraints.items[i];

        if (only_constants && constraint->operand != OPERAND_CONSTANT)
            continue;

        struct condition *test = (constraint->operand == OPERAND_LIST ? compare_list : compare)(
            plan, constraint, operands[i]);
        if (test)
            all = all ? condition_join(CONDITION_AND, all, test) : test;
    }
    return all;
}
