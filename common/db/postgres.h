/* A database in PostgreSQL. It connects again by itself. While the server is away, calls fail soon,
 * with a temporary error. */
#pragma once

#include "common/db/database.h"

struct postgres_settings {
    const char *uri;  /* borrowed */
    int64_t patience; /* for a statement that makes no progress */
    bool listens;     /* for postgres_await_notice() */
};

/* Creates the layout in the schema rgma, or refuses one of a later version. */
struct database *postgres_open(struct postgres_settings settings, struct database_layout layout,
                               struct error *err);

/* `sql` is a COPY FROM STDIN. `fill` appends some of its data, and returns 1 if more follows, 0 if
 * not, or -1. */
typedef int copy_source(void *context, struct buffer *out, struct error *err);
int postgres_copy(struct database *database, const char *sql, copy_source *fill, void *context,
                  struct error *err);

/* Waits until another session has said NOTIFY rgma, but no longer than `patience`. Returns whether
 * there may be news. Only one thread may use such a database. */
bool postgres_await_notice(struct database *database, int64_t patience);
