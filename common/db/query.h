/* Answers one SELECT over a catalog's tables: in the scan as far as that goes, and the rest in
 * SQLite. Use a query from one thread at a time. */
#pragma once

#include "common/table/source.h"

struct query;

/* Opens the sources that it needs before it returns. Borrows `catalog`. It also takes EXPLAIN. */
struct query *query_open(const char *sql, struct catalog *catalog, struct error *err);
/* The same for a query that is to be restarted. It opens a source at most once. */
struct query *query_open_repeatable(const char *sql, struct catalog *catalog, struct error *err);
/* A frame of no rows that names the result's columns. The caller releases it. */
struct frame *query_heading(struct query *query, struct error *err);
/* Has the declared type of a column of the result; NULL for an expression. */
const struct column *query_origin(const struct query *query, size_t column);
/* Makes the result's frames name the table that they come from, as the scan's do anyway. Borrows
 * it. */
void query_label(struct query *query, const char *table);
/* Gives the next frame of the result, which the caller releases. Returns 1, 0 at the end, or -1.
 * Where SQLite gives a column values of several types, each frame still has only one. */
int query_next(struct query *query, struct frame **frame, struct error *err);
/* Adds the query's steps to its catalog's explanation. It must not have begun. */
void query_explain(const struct query *query);
/* Starts again, on whatever the sources hold by now. */
void query_restart(struct query *query);
void query_close(struct query *query); /* accepts NULL */
