#include "common/db/engine.h"

int database_query(struct database *database, const char *sql, const struct cell *parameters,
                   database_visitor *visit, void *context, struct error *err)
{
    if (database->engine->choose)
        database = database->engine->choose(database, sql);
    pthread_mutex_lock(&database->lock);
    int status = database->engine->query(database, sql, parameters, visit, context, err);
    pthread_mutex_unlock(&database->lock);
    return status;
}

int database_take_integer(void *context, const struct cell *row, struct error *)
{
    *(int64_t *)context = row[0].value.integer;
    return 0;
}

int database_take_frame(void *context, const struct cell *row, struct error *err)
{
    struct frame **frame = context;

    return (*frame = frame_parse(row[0].bytes, row[0].size, err)) ? 0 : -1;
}

int database_begin(struct database *database, struct error *err)
{
    pthread_mutex_lock(&database->lock);
    return database_run(database, "BEGIN", NULL, err);
}

int database_end(struct database *database, int status, struct error *err)
{
    if (status < 0 || (status = database_run(database, "COMMIT", NULL, err)) < 0)
        database_run(database, "ROLLBACK", NULL, &(struct error){0});
    pthread_mutex_unlock(&database->lock);
    return status;
}

bool database_is_postgres(const struct database *database)
{
    return database->engine->is_postgres;
}

void database_close(struct database *database)
{
    if (database)
        database->engine->close(database);
    free(database);
}
