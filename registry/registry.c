#include "registry/registry.h"

#include "common/base/map.h"

#include <pthread.h>

struct registry {
    pthread_mutex_t lock;
    struct map pages; /* by the table's id */
    _Atomic int64_t version;
};

struct page {
    struct list producers, interests;
    int64_t table_id;
    size_t secondaries;
};

struct registry *registry_create(struct error *err)
{
    struct registry *registry = malloc(sizeof *registry);

    if (registry)
        *registry = (struct registry){.lock = PTHREAD_MUTEX_INITIALIZER};
    else
        error_no_memory(err);
    return registry;
}

void registry_destroy(struct registry *registry)
{
    if (registry)
        map_free(&registry->pages);
    free(registry);
}

static struct page *find_page(struct registry *registry, const struct relation *relation)
{
    return map_find(&registry->pages, &relation->definition->id, sizeof(int64_t));
}

static struct page *obtain_page(struct registry *registry, const struct relation *relation)
{
    struct page *page =
        map_obtain(&registry->pages, &relation->definition->id, sizeof(int64_t), sizeof *page);

    if (page && !page->producers.next) {
        page->table_id = relation->definition->id;
        list_init(&page->producers);
        list_init(&page->interests);
    }
    return page;
}

static void introduce(const struct registration *registration, const struct interest *interest)
{
    if (!condition_excludes(registration->where, &registration->relation->table, interest->where,
                            &interest->relation->table))
        interest->visit(interest->context, registration);
}

static void introduce_all(struct page *page, const struct interest *interest)
{
    LIST_EACH (struct registration, registration, &page->producers, link)
        introduce(registration, interest);
}

static void remove_link(struct registry *registry, const struct relation *relation,
                        struct list *link, const struct producer_info *producer)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = link->next ? find_page(registry, relation) : NULL;

    if (page) {
        list_remove(link);
        if (producer)
            registry->version += (producer->kind == PRODUCER_SECONDARY && !--page->secondaries) ||
                                 list_empty(&page->producers);
        if (list_empty(&page->producers) && list_empty(&page->interests))
            map_remove(&registry->pages, page);
    }
    pthread_mutex_unlock(&registry->lock);
}

int registry_add(struct registry *registry, struct registration *registration, struct error *err)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = obtain_page(registry, registration->relation);

    if (page) {
        registry->version +=
            (registration->producer->kind == PRODUCER_SECONDARY && !page->secondaries++) ||
            list_empty(&page->producers);
        list_append(&page->producers, &registration->link);
        LIST_EACH (struct interest, interest, &page->interests, link)
            introduce(registration, interest);
    }
    pthread_mutex_unlock(&registry->lock);
    return page ? 0 : error_no_memory(err);
}

void registry_remove(struct registry *registry, struct registration *registration)
{
    remove_link(registry, registration->relation, &registration->link, registration->producer);
}

void registry_find(struct registry *registry, const struct interest *interest)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = find_page(registry, interest->relation);
    if (page)
        introduce_all(page, interest);
    pthread_mutex_unlock(&registry->lock);
}

int registry_subscribe(struct registry *registry, struct interest *interest, struct error *err)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = obtain_page(registry, interest->relation);

    if (page) {
        list_append(&page->interests, &interest->link);
        introduce_all(page, interest);
    }
    pthread_mutex_unlock(&registry->lock);
    return page ? 0 : error_no_memory(err);
}

void registry_unsubscribe(struct registry *registry, struct interest *interest)
{
    remove_link(registry, interest->relation, &interest->link, NULL);
}

void registry_each_interest(struct registry *registry, const struct relation *relation,
                            void (*visit)(void *context, const struct interest *), void *context)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = find_page(registry, relation);
    if (page)
        LIST_EACH (struct interest, interest, &page->interests, link)
            visit(context, interest);
    pthread_mutex_unlock(&registry->lock);
}

int registry_offers(struct registry *registry, offer_list *offers, struct error *err)
{
    bool added = true;

    pthread_mutex_lock(&registry->lock);
    MAP_EACH (struct page, page, &registry->pages)
        if (!list_empty(&page->producers))
            added &= ARRAY_PUSH(*offers, (struct offer){page->table_id, page->secondaries > 0});
    pthread_mutex_unlock(&registry->lock);
    return added ? 0 : error_no_memory(err);
}

int64_t registry_version(const struct registry *registry)
{
    return registry->version;
}

bool registry_has_copies(struct registry *registry, const struct relation *relation)
{
    pthread_mutex_lock(&registry->lock);
    const struct page *page = find_page(registry, relation);
    bool has_copies = page && page->secondaries;
    pthread_mutex_unlock(&registry->lock);
    return has_copies;
}
