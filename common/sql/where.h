/* Parses the conditions that a scan can test: comparisons of a column with literals, IN, BETWEEN,
 * LIKE and IS NULL, under AND, OR and NOT. */
#pragma once

#include "common/sql/token.h"
#include "common/table/condition.h"

/* Parses from `token` to the end of the statement, which is nothing or a WHERE clause. For
 * nothing, *where is NULL. */
int sql_parse_where(struct token token, const struct table *table, struct condition **where,
                    struct error *err);
/* Parses one test, or a condition in parentheses, perhaps after NOT, and moves past it. NULL if
 * there is none. */
struct condition *sql_accept_condition(struct token *token, const struct table *table);
