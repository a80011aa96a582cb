/* Stands in for postgres.c in a build without libpq. */
#include "common/base/left_out.h"
#include "common/db/postgres.h"

struct database *postgres_open(struct postgres_settings, struct database_layout, struct error *err)
{
    error_set(err, BUILT_WITHOUT("PostgreSQL's libpq"));
    return NULL;
}

int postgres_copy(struct database *, const char *, copy_source *, void *, struct error *err)
{
    return error_set(err, BUILT_WITHOUT("PostgreSQL's libpq"));
}

bool postgres_await_notice(struct database *, int64_t)
{
    return false;
}
