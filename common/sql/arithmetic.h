/* Parses the expressions that a formula can work out. For any other, or without memory, these give
 * NULL or false, and leave it to SQLite to answer or to find the fault. */
#pragma once

#include "common/compute/formula.h"

struct formula *sql_parse_formula(const char *text, const struct table *table);
/* The start of the `unit` of microseconds that a column's timestamp is in. */
struct formula *sql_timestamp_floor(size_t column, int64_t unit);
/* `text` follows WHERE, and may be empty. Even after a failure, every row that meets it meets
 * criteria->condition. */
bool sql_parse_criteria(const char *text, const struct table *table, struct criteria *criteria);
