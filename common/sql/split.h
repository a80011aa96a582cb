/* Cuts a SELECT that aggregates one table in two: a part that runs wherever rows are, and gives a
 * row for each group; and a rest, which makes the answer from a table of those rows. */
#pragma once

#include "common/compute/summary.h"
#include "common/sql/clauses.h"

struct split_key {
    char name[TABLE_MAX_NAME + 1]; /* in that table. A column keeps its own */
    size_t text;                   /* where its expression is in `texts` */
    int column;                    /* -1 for any other expression */
    int64_t unit;                  /* to which a column's timestamps are rounded down; 0 for none */
    struct span span;              /* of an expression that the rest may name */
    bool is_grouped_by;            /* and not just the operand of a DISTINCT */
};

struct split_value {
    char name[TABLE_MAX_NAME + 1];
    size_t text;
    enum aggregate_kind kind;
};

/* Start with it zeroed but for the first four. */
struct split {
    const struct clauses *clauses;
    const char *table_name; /* which the rest reads */
    bool regroups;          /* several rows of that may belong to one group */
    /* Whether the part can group by an expression; NULL if by any. Where it cannot, it groups by
     * the columns that the expression uses. */
    bool (*can_compute)(const char *text, const struct table *table);
    struct split_key keys[MAX_GROUP_KEYS - 1];
    struct split_value values[MAX_AGGREGATES];
    size_t key_count, value_count;
    struct buffer texts, rest;
};

/* False if it cannot be cut so. If it is true, SQLite may still refuse either half; the whole must
 * then be run. */
bool sql_split(struct split *split);
void split_append_value(const struct split *split, const struct split_value *value,
                        struct buffer *out);
/* Appends the part as a SELECT, for a split that regroups and has no `can_compute`. */
void split_append_part(const struct split *split, struct buffer *out);
void split_free(struct split *split);
