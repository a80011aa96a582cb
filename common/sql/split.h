/* Cuts a SELECT that aggregates one table in two: a part that runs wherever rows are, and gives a
 * row for each group; and a rest, which makes the answer from the parts. */
#pragma once

#include "common/table/source.h"

/* The rest reads the parts from this table, whose columns are named as the part's results are. */
#define PARTS_TABLE "RgmaParts"

/* Start with it zeroed. */
struct split {
    const struct table *table;
    struct buffer part, rest;
};

/* False for a statement of any other shape. If it is true, either half may still be refused by
 * SQLite, as when a column is neither grouped by nor aggregated; the whole must then be run. */
bool sql_split(const char *sql, struct catalog *catalog, struct split *split);
void split_free(struct split *split);
