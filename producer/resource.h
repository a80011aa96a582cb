/* Producers and consumers are resources: a client knows one by a number, and it is closed when
 * the client has been silent for the termination interval. Any thread may call these. */
#pragma once

#include "common/base/clock.h"
#include "common/base/error.h"
#include "common/base/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#define TERMINATION_INTERVAL (900 * SECOND)

/* Put first in the producer or consumer. */
struct resource {
    int id;
    atomic_size_t references;
    _Atomic int64_t last_used; /* monotonic */
    atomic_bool closed;        /* clients no longer find it */
    void (*free)(struct resource *resource);
};

struct resources {
    pthread_mutex_t lock;
    struct map by_id;
    int next_id;
};

void resources_init(struct resources *all);
/* Removes them all. */
void resources_free(struct resources *all);

/* Returns the new id, or frees the resource and returns -1. */
int resources_add(struct resources *all, struct resource *resource, struct error *err);
/* It is freed once the calls that use it have ended. */
void resources_remove(struct resources *all, struct resource *resource);

/* For a client's call: starts the termination interval again. Release the result. */
struct resource *resources_use(struct resources *all, int id, struct error *err);
void resource_release(struct resource *resource);

/* Calls `visit` for each, without a lock held. */
void resources_each(struct resources *all, void (*visit)(struct resource *, int64_t), int64_t now);

static inline bool resource_is_abandoned(const struct resource *resource, int64_t now)
{
    return now - resource->last_used > TERMINATION_INTERVAL;
}
