#include "registry/registry.h"

#include "common/base/map.h"

#include <pthread.h>

struct registry {
    pthread_mutex_t lock;
    struct map pages; /* by the table's full name */
};

struct page {
    struct list producers, interests;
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

static struct page *obtain_page(struct registry *registry, const struct table *table)
{
    struct page *page =
        map_obtain(&registry->pages, table->full_name, strlen(table->full_name), sizeof *page);

    if (page && !page->producers.next) {
        list_init(&page->producers);
        list_init(&page->interests);
    }
    return page;
}

static void introduce(const struct registration *registration, const struct interest *interest)
{
    if (!condition_excludes(registration->where, interest->where))
        interest->visit(interest->context, registration);
}

static void introduce_all(struct page *page, const struct interest *interest)
{
    LIST_EACH (struct registration, registration, &page->producers, link)
        introduce(registration, interest);
}

static void remove_link(struct registry *registry, struct list *link)
{
    pthread_mutex_lock(&registry->lock);
    if (link->next)
        list_remove(link);
    pthread_mutex_unlock(&registry->lock);
}

int registry_add(struct registry *registry, struct registration *registration, struct error *err)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = obtain_page(registry, registration->table);

    if (page) {
        list_append(&page->producers, &registration->link);
        LIST_EACH (struct interest, interest, &page->interests, link)
            introduce(registration, interest);
    }
    pthread_mutex_unlock(&registry->lock);
    return page ? 0 : error_no_memory(err);
}

void registry_remove(struct registry *registry, struct registration *registration)
{
    remove_link(registry, &registration->link);
}

void registry_find(struct registry *registry, const struct interest *interest)
{
    const char *name = interest->table->full_name;

    pthread_mutex_lock(&registry->lock);
    struct page *page = map_find(&registry->pages, name, strlen(name));
    if (page)
        introduce_all(page, interest);
    pthread_mutex_unlock(&registry->lock);
}

int registry_subscribe(struct registry *registry, struct interest *interest, struct error *err)
{
    pthread_mutex_lock(&registry->lock);
    struct page *page = obtain_page(registry, interest->table);

    if (page) {
        list_append(&page->interests, &interest->link);
        introduce_all(page, interest);
    }
    pthread_mutex_unlock(&registry->lock);
    return page ? 0 : error_no_memory(err);
}

void registry_unsubscribe(struct registry *registry, struct interest *interest)
{
    remove_link(registry, &interest->link);
}
