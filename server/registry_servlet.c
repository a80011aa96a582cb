#include "common/base/number.h"
#include "server/reply.h"

#include <stdio.h>

enum { PRODUCER_CELLS = 9 };

struct listing {
    struct tuples tuples;
    const char *server_url;
};

/* A producer cannot have more history than it has had time to gather, unless its store is named. */
static int64_t advertised_history(const struct registration *registration)
{
    if (registration->store && store_archive_id(registration->store))
        return registration->history_retention;
    return MIN(registration->history_retention, clock_monotonic() - registration->since);
}

static void list_producer(void *context, const struct registration *registration)
{
    const struct producer_info *producer = registration->producer;
    struct listing *listing = context;
    struct tuples *tuples = &listing->tuples;
    char url[PATH_MAX + 100];

    snprintf(url, sizeof url, "%s/%s", listing->server_url, servlet_names[producer->kind]);
    tuples_add_text(tuples, url);
    tuples_add_number(tuples, producer->id);
    tuples_add_boolean(tuples, producer->kind == PRODUCER_SECONDARY);
    tuples_add_boolean(tuples, producer->kind != PRODUCER_ON_DEMAND); /* continuous */
    tuples_add_boolean(tuples, producer->kind == PRODUCER_ON_DEMAND); /* static */
    tuples_add_boolean(tuples, producer->history);
    tuples_add_boolean(tuples, producer->latest);
    tuples_add_text(tuples, registration->predicate);
    tuples_add_number(tuples, advertised_history(registration) / SECOND);
}

static int get_all_producers_for_table(struct call *call)
{
    const char *vdb = call_text(call, "vdbName"), *name = call_text(call, "tableName");
    const struct relation *relation =
        call->failed ? NULL : schema_find(call->services->schema, vdb, name, &call->err);
    struct listing listing = {.server_url = call->services->url};

    if (!relation)
        return -1;
    registry_find(call->services->registry,
                  &(struct interest){relation, NULL, list_producer, &listing, {0}});
    relation_release(relation);
    return reply_tuples(call, 0, &listing.tuples, PRODUCER_CELLS);
}

const struct operation registry_operations[] = {
    {"getAllProducersForTable", get_all_producers_for_table, AT(REGISTRY)},
    {0},
};
