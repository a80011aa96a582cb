/* The registry service: who publishes which rows of which table, and who wants to hear of it.
 * Any thread may call it. */
#pragma once

#include "common/base/list.h"
#include "common/table/condition.h"

struct registry;

/* One table of one producer. The registry borrows it until it is removed. */
struct registration {
    const struct table *table;
    int producer;
    char *predicate;         /* "WHERE ..." or "" */
    struct condition *where; /* the same, parsed */
    bool history, latest;
    int64_t history_retention;
    struct list link;
};

/* Runs under the registry's lock, so it must not call the registry. */
typedef void registry_visitor(void *context, const struct registration *registration);

/* A wish for the producers of `table` that may have rows which meet `where`. */
struct interest {
    const struct table *table;
    const struct condition *where;
    registry_visitor *visit;
    void *context;
    struct list link;
};

struct registry *registry_create(struct error *err);
void registry_destroy(struct registry *registry); /* accepts NULL */

/* Subscribers have been told by the time that it returns. */
int registry_add(struct registry *registry, struct registration *registration, struct error *err);
void registry_remove(struct registry *registry, struct registration *registration);

/* Visits the producers that there are now. */
void registry_find(struct registry *registry, const struct interest *interest);
/* Visits those too that come later, until it is unsubscribed. Borrows `interest` so long. */
int registry_subscribe(struct registry *registry, struct interest *interest, struct error *err);
void registry_unsubscribe(struct registry *registry, struct interest *interest);
