/* A database that several servers share, with a copy of some of its tables in memory. A SELECT
 * reads the copy, so it costs no round trip, and goes on while the original is away. Any other
 * statement runs on the original, and shows in the copy when it returns.
 *
 * The original has a table version (name, number), whose numbers change with those tables. */
#pragma once

#include "common/db/database.h"

struct mirrored_table {
    const char *name;
    const char *read;         /* from the original */
    const char *clear, *fill; /* the copy */
};

/* Takes over both databases, and passes on the failure of a NULL one. `tables` ends with a zeroed
 * one, and has no more than eight. */
struct database *mirror_open(struct database *original, struct database *copy,
                             const struct mirrored_table *tables, struct error *err);
/* Copies the tables that have changed. */
int mirror_catch_up(struct database *mirror, struct error *err);
/* Changes when the copy of that table does. It is always 0 for any other kind of database. */
int64_t mirror_version(struct database *database, const char *table);
