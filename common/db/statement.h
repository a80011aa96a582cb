/* A user's SELECT in SQLite: read-only, within limits, on a connection of its own. */
#pragma once

#include "common/table/builder.h"
#include "common/table/source.h"

struct statement;

/* These behave as their namesakes in query.h. */
struct statement *statement_open(const char *sql, struct catalog *catalog, struct error *err);
int statement_next(struct statement *statement, struct frame **frame, struct error *err);
void statement_restart(struct statement *statement);
const struct column *statement_origin(const struct statement *statement, size_t column);
void statement_label(struct statement *statement, const char *table);
void statement_close(struct statement *statement);

/* Has the result's columns, and no rows. */
struct builder *statement_builder(struct statement *statement);
