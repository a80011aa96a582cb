#include "common/db/mirror.h"

#include "common/db/engine.h"

enum { MAX_TABLES = 8 };

struct mirror {
    struct database database;
    struct database *original, *copy;
    const struct mirrored_table *tables;
    _Atomic int64_t versions[MAX_TABLES];
    int64_t newest[MAX_TABLES];
    bool in_transaction;
};

static int note_version(void *context, const struct cell *row, struct error *)
{
    struct mirror *self = context;

    for (size_t i = 0; self->tables[i].name; i++)
        if (!strcmp(self->tables[i].name, row[0].value.text))
            self->newest[i] = row[1].value.integer;
    return 0;
}

struct copying {
    struct database *copy;
    const struct mirrored_table *table;
    bool has_begun;
};

/* The copy is locked only once the original has answered. */
static int begin_copying(struct copying *copying, struct error *err)
{
    if (copying->has_begun)
        return 0;
    copying->has_begun = true;
    return database_begin(copying->copy, err) < 0
               ? -1
               : database_run(copying->copy, copying->table->clear, NULL, err);
}

static int copy_row(void *context, const struct cell *row, struct error *err)
{
    struct copying *copying = context;

    return begin_copying(copying, err) < 0
               ? -1
               : database_run(copying->copy, copying->table->fill, row, err);
}

static int catch_up(struct mirror *self, struct error *err)
{
    if (database_query(self->original, "SELECT name, number FROM version", NULL, note_version, self,
                       err) < 0)
        return -1;
    for (size_t i = 0; self->tables[i].name; i++) {
        struct copying copying = {self->copy, &self->tables[i], false};

        if (self->newest[i] == self->versions[i])
            continue;

        bool failed = database_query(self->original, copying.table->read, NULL, copy_row, &copying,
                                     err) < 0 ||
                      begin_copying(&copying, err) < 0;
        if (!copying.has_begun || database_end(self->copy, -failed, err) < 0)
            return -1;
        self->versions[i] = self->newest[i];
    }
    return 0;
}

int mirror_catch_up(struct database *mirror, struct error *err)
{
    pthread_mutex_lock(&mirror->lock);
    int status = catch_up((struct mirror *)mirror, err);
    pthread_mutex_unlock(&mirror->lock);
    return status;
}

/* A transaction has the original to itself, and starts from all that is there. */
static int change(struct database *database, const char *sql, const struct cell *parameters,
                  database_visitor *visit, void *context, struct error *err)
{
    struct mirror *self = (struct mirror *)database;
    int status = database_query(self->original, sql, parameters, visit, context, err);
    bool begins = !strcmp(sql, "BEGIN");

    self->in_transaction = begins || (self->in_transaction && strcmp(sql, "COMMIT") != 0 &&
                                      strcmp(sql, "ROLLBACK") != 0);
    if (status >= 0 && begins)
        return database_run(self->original, "LOCK TABLE version IN EXCLUSIVE MODE", NULL, err) < 0
                   ? -1
                   : catch_up(self, err);
    if (status >= 0 && !self->in_transaction)
        catch_up(self, &(struct error){0});
    return status;
}

static struct database *choose(struct database *database, const char *sql)
{
    return strncmp(sql, "SELECT", strlen("SELECT")) ? database : ((struct mirror *)database)->copy;
}

static void close_both(struct database *database)
{
    database_close(((struct mirror *)database)->original);
    database_close(((struct mirror *)database)->copy);
}

static const struct engine engine = {change, close_both, .choose = choose};

int64_t mirror_version(struct database *database, const char *table)
{
    struct mirror *self = (struct mirror *)database;

    for (size_t i = 0; database->engine == &engine && self->tables[i].name; i++)
        if (!strcmp(self->tables[i].name, table))
            return self->versions[i];
    return 0;
}

struct database *mirror_open(struct database *original, struct database *copy,
                             const struct mirrored_table *tables, struct error *err)
{
    struct mirror *self = original && copy ? malloc(sizeof *self) : NULL;

    if (self) {
        *self = (struct mirror){
            {&engine, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}, original, copy, .tables = tables};
        if (catch_up(self, err) == 0)
            return &self->database;
    } else if (original && copy) {
        error_no_memory(err);
    }
    free(self);
    database_close(original);
    database_close(copy);
    return NULL;
}
