/* Stands in for postgres.c in a build without libpq. */
#include "common/base/left_out.h"
#include "common/db/postgres.h"

struct database *postgres_open(struct postgres_settings settings, struct database_layout layout,
                               struct error *err)
{
    (void)settings, (void)layout;
    error_set(err, BUILT_WITHOUT("PostgreSQL's libpq"));
    return NULL;
}

int postgres_copy(struct database *database, const char *sql, copy_source *fill, void *context,
                  struct error *err)
{
    (void)database, (void)sql, (void)fill, (void)context;
    return error_set(err, BUILT_WITHOUT("PostgreSQL's libpq"));
}

bool postgres_await_notice(struct database *database, int64_t patience)
{
    (void)database, (void)patience;
    return false;
}
