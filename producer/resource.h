/* Producers and consumers are resources: a client knows one by a number, and it is closed when
 * the client has been silent for the termination interval. Any thread may call these. */
#pragma once

#include "common/base/caller.h"
#include "common/base/clock.h"
#include "common/base/map.h"

#include <pthread.h>
#include <stdatomic.h>

/* Put first in the producer or consumer. */
struct resource {
    int id;
    int kind; /* a client must ask for it at the right servlet */
    struct caller *owner;
    atomic_size_t references;
    _Atomic int64_t last_used; /* monotonic */
    atomic_bool closed;        /* clients no longer find it */
    void (*free)(struct resource *resource);
};

struct resources {
    pthread_mutex_t lock;
    struct map by_id;
    enum good good;
    int next_id;
    int64_t termination_interval;
};

/* How a client names a resource. */
struct claim {
    const struct caller *caller;
    int kind, id;
};

void resources_init(struct resources *all, enum good good, int64_t termination_interval);
/* Removes them all. */
void resources_free(struct resources *all);

/* Shares `owner`. Returns the new id, or frees the resource and returns -1. */
int resources_add(struct resources *all, struct resource *resource, struct caller *owner,
                  struct error *err);
/* It is freed once the calls that use it have ended. */
void resources_remove(struct resources *all, struct resource *resource);

/* For a call by its owner: starts the termination interval again. Release the result. */
struct resource *resources_use(struct resources *all, struct claim claim, struct error *err);
void resource_release(struct resource *resource);
/* Only starts the interval again. */
int resources_touch(struct resources *all, struct claim claim, struct error *err);

size_t resources_count(struct resources *all);
/* Calls `visit` for each, without a lock held. */
void resources_each(struct resources *all, void (*visit)(struct resource *, void *), void *context);

static inline bool resource_is_abandoned(const struct resources *all,
                                         const struct resource *resource, int64_t now)
{
    return now - resource->last_used > all->termination_interval;
}
