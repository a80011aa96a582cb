/* A program's own tables, as a trace shows them. Where several definitions have one name, the table
 * has the columns of them all, each with the widest of its types. */
#pragma once

#include "common/table/source.h"
#include "grm/merge/trace.h"

/* Fills a zeroed table from the definitions that the trace has so far. Returns 1, 0 if there is
 * none of that name, or -1. The caller frees the table in any case. */
int user_tables_find(struct trace *trace, const char *name, struct table *table, struct error *err);

/* Borrows `table`. It goes on with what the trace has gained since. */
struct cursor *user_tables_open(struct trace *trace, const struct table *table, struct error *err);
