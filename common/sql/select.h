/* What we need to know of a SELECT. Only the simplest are parsed here; SQLite does the rest. */
#pragma once

#include "common/table/scan.h"
#include "common/table/source.h"

/* Sets up a zeroed `scan` to answer `sql`, if that only picks columns and rows of one table.
 * Otherwise it returns false, and leaves it to SQLite to answer or to find the fault. */
bool sql_plan_scan(const char *sql, struct catalog *catalog, struct scan *scan);

/* Refuses the clauses whose result depends on more than one row. Aggregate functions are found by
 * running the statement, in db/filter.c. */
int sql_check_row_by_row(const char *sql, struct error *err);

/* Calls `visit` for each known table that `sql` may name, and stops if that fails. `vdb` is NULL
 * for a bare name. Columns that are named like a table can cause needless visits. */
typedef int sql_table_visitor(void *context, const char *vdb, const struct table *table,
                              struct error *err);
int sql_visit_tables(const char *sql, struct catalog *catalog, sql_table_visitor *visit,
                     void *context, struct error *err);
