#include "producer/resource.h"

#include "common/base/array.h"
#include "common/base/random.h"

#include <limits.h>

/* Starting at random, a server is unlikely to reissue the ids of its last run. */
void resources_init(struct resources *all)
{
    *all = (struct resources){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .next_id = (int)(random_number() & INT_MAX)};
}

void resources_free(struct resources *all)
{
    MAP_EACH (struct resource *, entry, &all->by_id)
        resource_release(*entry);
    map_free(&all->by_id);
}

int resources_add(struct resources *all, struct resource *resource, struct error *err)
{
    struct resource **entry;
    int id;

    resource->references = 1;
    resource->last_used = clock_monotonic();
    pthread_mutex_lock(&all->lock);
    do {
        id = all->next_id;
        all->next_id = id == INT_MAX ? 0 : id + 1;
        entry = map_obtain(&all->by_id, &id, sizeof id, sizeof(struct resource *));
    } while (entry && *entry);
    resource->id = id;
    if (entry)
        *entry = resource;
    pthread_mutex_unlock(&all->lock);
    if (entry)
        return id;
    resource_release(resource);
    return error_no_memory(err);
}

void resources_remove(struct resources *all, struct resource *resource)
{
    pthread_mutex_lock(&all->lock);
    struct resource **entry = map_find(&all->by_id, &resource->id, sizeof resource->id);
    if (entry)
        map_remove(&all->by_id, entry);
    pthread_mutex_unlock(&all->lock);
    if (entry)
        resource_release(resource);
}

struct resource *resources_use(struct resources *all, int id, struct error *err)
{
    pthread_mutex_lock(&all->lock);
    struct resource **entry = map_find(&all->by_id, &id, sizeof id);
    struct resource *resource = entry && !(*entry)->closed ? *entry : NULL;

    if (resource) {
        resource->references++;
        resource->last_used = clock_monotonic();
    }
    pthread_mutex_unlock(&all->lock);
    if (!resource)
        error_raise(err, ERROR_UNKNOWN_RESOURCE, "unknown resource %d", id);
    return resource;
}

void resource_release(struct resource *resource)
{
    if (atomic_fetch_sub(&resource->references, 1) == 1)
        resource->free(resource);
}

void resources_each(struct resources *all, void (*visit)(struct resource *, int64_t), int64_t now)
{
    ARRAY(struct resource *) held = {0};

    pthread_mutex_lock(&all->lock);
    MAP_EACH (struct resource *, entry, &all->by_id)
        if (ARRAY_PUSH(held, *entry))
            (*entry)->references++;
    pthread_mutex_unlock(&all->lock);
    for (size_t i = 0; i < held.count; i++) {
        visit(held.items[i], now);
        resource_release(held.items[i]);
    }
    free(held.items);
}
