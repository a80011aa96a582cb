/* What a server has only so much of, and how its users share that. A user may hold three quarters
 * of what the others leave, so a greedy one leaves room for the next. Any thread may call these. */
#pragma once

#include "common/base/error.h"
#include "common/base/map.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum good {
    GOOD_CONNECTIONS,
    GOOD_REQUESTS, /* at work */
    GOOD_PRODUCERS,
    GOOD_DECLARATIONS,
    GOOD_CONSUMERS,
    GOOD_THREADS,
    /* The rest are in bytes. */
    GOOD_MESSAGES, /* large requests, and replies that may be asked for again */
    GOOD_UNNAMED_STORES,
    GOOD_NAMED_STORES,
    GOOD_LATEST_ROWS,
    GOOD_QUERY_MEMORY,
    GOOD_QUERY_FILES,
    GOOD_COUNT,
};

static inline bool good_is_bytes(enum good good)
{
    return good >= GOOD_MESSAGES;
}

/* Start with it zeroed but for the first three. */
struct rations {
    atomic_size_t capacity[GOOD_COUNT];
    unsigned turns; /* how many of one user's queries may work at once */
    pthread_mutex_t lock;
    struct map by_subject;
    atomic_size_t used[GOOD_COUNT];
};

/* One user's. It lasts as long as the others. */
struct ration {
    struct rations *all;
    bool may_take_all; /* as the server's owner may */
    atomic_size_t held[GOOD_COUNT];
    atomic_bool has_counted_named_stores;
    sem_t turns;
};

struct ration *ration_of(struct rations *all, const char *subject, bool may_take_all,
                         struct error *err);
void rations_free(struct rations *all);

bool ration_allows(const struct ration *ration, enum good good, size_t amount);
/* Fills in the temporary error that names the limit. */
int ration_refuse(const struct ration *ration, enum good good, struct error *err);
/* Takes it if that is allowed. */
int ration_take(struct ration *ration, enum good good, size_t amount, struct error *err);
/* For what is held already, allowed or not; or, with a negative amount, is held no more. */
void ration_add(struct ration *ration, enum good good, ptrdiff_t amount);
void ration_set(struct ration *ration, enum good good, size_t held);
