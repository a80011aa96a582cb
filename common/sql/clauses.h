/* The outline of a SELECT that reads one table, and has no subquery or window. */
#pragma once

#include "common/sql/span.h"
#include "common/table/source.h"

enum { MAX_ITEMS = 100 };

struct item {
    struct span expression;
    struct token alias; /* of kind TOKEN_END if there is none */
};

/* The spans leave out their keywords, and are empty for a clause that is not there. */
struct clauses {
    const struct table *table;
    struct token qualifier; /* the table's name in this SELECT */
    bool is_distinct, has_aggregates, has_star;
    struct item items[MAX_ITEMS];
    size_t item_count;
    struct span all, source, where, group, having, order, limit;
};

/* False for a SELECT of any other shape. In a compound, ORDER BY and LIMIT are not its own. */
bool clauses_read(struct clauses *self, struct token select, bool in_compound,
                  struct catalog *catalog);

/* The column that the name at `token` stands for, with its qualifier if it has one; or -1. It moves
 * past a column. */
int clauses_accept_column(const struct clauses *self, struct token previous, struct token *token);
const struct item *clauses_find_alias(const struct clauses *self, struct token name);
/* What a term of GROUP BY or ORDER BY stands for, since it may give an item's number or alias. */
struct span clauses_resolve(const struct clauses *self, struct span term, bool prefers_alias);
/* Appends an expression so that it needs only the table: with no qualifiers, and with aliases
 * spelt out unless it is itself part of an item. */
void clauses_append_plain(const struct clauses *self, struct span span, struct buffer *out);
/* Appends " FROM `table` ", under the name that the SELECT uses. */
void clauses_append_from(const struct clauses *self, const char *table, struct buffer *out);

/* A call of COUNT, SUM, TOTAL, AVG, MIN or MAX. */
struct aggregate_call {
    struct token name;
    bool is_distinct;
    struct span operand, filter;
};

/* Moves past the call, if `token` starts one. */
bool sql_accept_aggregate(struct token *token, struct aggregate_call *call);
