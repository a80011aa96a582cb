/* A condition on one row, in the forms that a scan can test a column at a time.
 * It follows SQL's logic of three values, and gives the answers that SQLite gives. */
#pragma once

#include "common/table/batch.h"

enum condition_kind {
    CONDITION_AND,
    CONDITION_OR,
    CONDITION_NOT,
    CONDITION_IS_NULL,
    CONDITION_EQUAL,
    CONDITION_LESS,
    CONDITION_GREATER,
    CONDITION_LIKE,
};

struct condition {
    enum condition_kind kind;
    struct condition *operands, *last, *next; /* a list, for AND, OR and NOT */
    size_t column;
    struct value literal;
};

/* Whether a scan can test this column so against this literal, which it turns into the column's
 * type. If not, SQLite must. */
bool condition_can_compare(enum condition_kind kind, const struct column *column,
                           struct value *literal);

/* The constructors return NULL if memory runs out, or if an operand is NULL. They own the
 * operands either way. */
struct condition *condition_test(enum condition_kind kind, size_t column, struct value literal);
struct condition *condition_not(struct condition *operand);
struct condition *condition_join(enum condition_kind kind, struct condition *left,
                                 struct condition *right);
/* No row meets it. */
struct condition *condition_never(void);
struct condition *condition_copy(const struct condition *condition);
void condition_free(struct condition *condition); /* accepts NULL */

enum verdict { VERDICT_NO_ROW, VERDICT_SOME_ROWS, VERDICT_ALL_ROWS };

enum verdict verdict_of(const uint8_t *chosen, size_t rows);

/* Finds the rows that meet the condition; a NULL condition admits all. Columns are decoded only
 * where their minimum and maximum do not settle it. With VERDICT_SOME_ROWS, `chosen` has a 0 or 1
 * for each row. Without `chosen` nothing is decoded, and that verdict means only perhaps. Returns
 * the verdict, or -1. */
int condition_apply(const struct condition *condition, struct batch *batch, uint8_t *chosen,
                    struct error *err);

/* The value that the condition demands of a column, through an equality; NULL if none. */
struct value condition_demands(const struct condition *condition, size_t column);
/* A new condition of just those equalities; NULL if there is none, or no memory for them. */
struct condition *condition_of_demands(const struct condition *condition, const struct table *table,
                                       bool only_keys);
/* Whether no row can meet both, judging by those equalities. The two tables may be different
 * versions of one, or a table and its view. */
bool condition_excludes(const struct condition *a, const struct table *a_table,
                        const struct condition *b, const struct table *b_table);
bool condition_uses(const struct condition *condition, size_t column);
