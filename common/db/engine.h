/* What the kinds of database have in common. Each puts this first. */
#pragma once

#include "common/db/database.h"

#include <pthread.h>

enum { MAX_RESULT_COLUMNS = 16 };

/* These are called with the lock. */
struct engine {
    int (*query)(struct database *database, const char *sql, const struct cell *parameters,
                 database_visitor *visit, void *context, struct error *err);
    void (*close)(struct database *database);
    /* May hand a statement to another database, without the lock. It may be NULL. */
    struct database *(*choose)(struct database *database, const char *sql);
    bool is_postgres;
};

struct database {
    const struct engine *engine;
    pthread_mutex_t lock; /* recursive, for transactions */
};
