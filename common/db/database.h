/* The server's own database, for what must outlive it: an SQLite file, or see postgres.h and
 * mirror.h. A change is on disk by the time that it has been acknowledged. Any thread may call
 * these. */
#pragma once

#include "common/table/frame.h"

struct database;

struct database_layout {
    int version;
    const char *tables; /* the statements that create them */
    const char *tuning; /* SQLite's pragmas that must come before the file is read, or NULL */
};

/* Creates the file, or refuses one of a later version. A NULL `path` keeps nothing. */
struct database *database_open(const char *path, struct database_layout layout, struct error *err);
void database_close(struct database *database); /* accepts NULL */

bool database_is_postgres(const struct database *database);

/* A parameter or a result: a value, or else bytes. Results last only through their visit. */
struct cell {
    struct value value;
    const void *bytes;
    size_t size;
};

#define INTEGER_CELL(integer) {.value = value_integer((int64_t)(integer))}
#define TEXT_CELL(text) {.value = value_text(text)}
#define FRAME_CELL(frame) {.bytes = (frame)->bytes, .size = (frame)->size}
#define CELLS(...) \
    (const struct cell[]) \
    { \
        __VA_ARGS__ \
    }

/* It must not call the database. */
typedef int database_visitor(void *context, const struct cell *row, struct error *err);

/* `sql` is one statement, which must be static unless it is for PostgreSQL, and has a parameter for
 * each ?. `visit` may be NULL. Returns the number of rows in the result, or -1. */
int database_query(struct database *database, const char *sql, const struct cell *parameters,
                   database_visitor *visit, void *context, struct error *err);

static inline int database_run(struct database *database, const char *sql,
                               const struct cell *parameters, struct error *err)
{
    return database_query(database, sql, parameters, NULL, NULL, err);
}

/* A visitor that stores the first column in the int64_t that `context` points at. */
database_visitor database_take_integer;
/* The same for a `struct frame *`, which the caller releases. */
database_visitor database_take_frame;

/* Other threads wait until database_end(), which commits if `status` is not negative, and must be
 * called even if beginning failed. It returns 0 or -1. */
int database_begin(struct database *database, struct error *err);
int database_end(struct database *database, int status, struct error *err);
