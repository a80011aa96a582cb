#include "producer/resource.h"

#include "common/base/array.h"
#include "common/base/random.h"

#include <limits.h>
#include <string.h>

/* Starting at random, a server is unlikely to reissue the ids of its last run. */
void resources_init(struct resources *all, enum good good, int64_t termination_interval)
{
    *all = (struct resources){.lock = PTHREAD_MUTEX_INITIALIZER,
                              .good = good,
                              .next_id = (int)(random_number() & INT_MAX),
                              .termination_interval = termination_interval};
}

void resources_free(struct resources *all)
{
    MAP_EACH (struct resource *, entry, &all->by_id)
        resource_release(*entry);
    map_free(&all->by_id);
}

int resources_add(struct resources *all, struct resource *resource, struct caller *owner,
                  struct error *err)
{
    struct resource **entry;
    int id;

    resource->references = 1;
    resource->owner = caller_share(owner);
    resource->last_used = clock_monotonic();
    if (ration_take(owner->ration, all->good, 1, err) < 0) {
        resource_release(resource);
        return -1;
    }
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
    ration_add(owner->ration, all->good, -1);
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
    if (entry) {
        ration_add(resource->owner->ration, all->good, -1);
        resource_release(resource);
    }
}

struct resource *resources_use(struct resources *all, struct claim claim, struct error *err)
{
    pthread_mutex_lock(&all->lock);
    struct resource **entry = map_find(&all->by_id, &claim.id, sizeof claim.id), *resource = NULL;

    if (!entry || (*entry)->closed || (*entry)->kind != claim.kind) {
        error_raise(err, ERROR_UNKNOWN_RESOURCE, "unknown resource %d", claim.id);
    } else if (strcmp((*entry)->owner->subject, claim.caller->subject) != 0) {
        error_set(err, "resource %d does not belong to %s", claim.id, claim.caller->subject);
    } else {
        resource = *entry;
        resource->references++;
        resource->last_used = clock_monotonic();
    }
    pthread_mutex_unlock(&all->lock);
    return resource;
}

void resource_release(struct resource *resource)
{
    struct caller *owner = resource->owner;

    if (atomic_fetch_sub(&resource->references, 1) == 1) {
        resource->free(resource);
        caller_release(owner);
    }
}

int resources_touch(struct resources *all, struct claim claim, struct error *err)
{
    struct resource *resource = resources_use(all, claim, err);

    if (!resource)
        return -1;
    resource_release(resource);
    return 0;
}

void resources_each(struct resources *all, void (*visit)(struct resource *, void *), void *context)
{
    ARRAY(struct resource *) held = {0};

    pthread_mutex_lock(&all->lock);
    MAP_EACH (struct resource *, entry, &all->by_id)
        if (ARRAY_PUSH(held, *entry))
            (*entry)->references++;
    pthread_mutex_unlock(&all->lock);
    for (size_t i = 0; i < held.count; i++) {
        visit(held.items[i], context);
        resource_release(held.items[i]);
    }
    free(held.items);
}

size_t resources_count(struct resources *all)
{
    pthread_mutex_lock(&all->lock);
    size_t count = all->by_id.count;
    pthread_mutex_unlock(&all->lock);
    return count;
}
