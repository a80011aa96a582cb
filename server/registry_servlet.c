#include "common/base/number.h"
#include "consumer/subscription.h"
#include "server/canvass.h"

#include <math.h>
#include <stdio.h>

enum { PRODUCER_CELLS = 9, DETAIL_CELLS = 7, CONSUMER_CELLS = 4 };

struct listing {
    struct tuples tuples;
    const char *server_url;
    const char *subject; /* of the user who asks */
    bool owns_server;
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

/* Even a count can give away rows that the rules hide, and a query says what its owner is doing. */
static bool may_know(const struct listing *listing, const struct caller *owner)
{
    return listing->owns_server || !strcmp(listing->subject, owner->subject);
}

static void add_owner(struct listing *listing, const struct caller *owner)
{
    tuples_add_text(&listing->tuples, may_know(listing, owner) ? owner->subject : NULL);
    tuples_add_text(&listing->tuples, may_know(listing, owner) ? owner->host : NULL);
}

static void detail_producer(void *context, const struct registration *registration)
{
    struct listing *listing = context;
    struct tuples *tuples = &listing->tuples;
    bool counts = registration->store && may_know(listing, registration->producer->owner);
    struct store_activity activity =
        counts ? store_activity(registration->store) : (struct store_activity){0};

    tuples_add_number(tuples, registration->producer->id);
    tuples_add_text(tuples, producer_kind_name(registration->producer->kind));
    tuples_add_text(tuples, registration->predicate);
    add_owner(listing, registration->producer->owner);
    tuples_add_value(tuples, counts ? value_integer((int64_t)activity.rows) : value_null());
    tuples_add_value(tuples,
                     counts ? value_real(round(activity.rows_per_second * 10) / 10) : value_null());
}

static void list_consumer(void *context, const struct interest *interest)
{
    struct subscriber_info info = subscription_describe(interest);
    struct listing *listing = context;

    tuples_add_text(&listing->tuples,
                    info.is_secondary ? "secondary producer" : "continuous query");
    tuples_add_text(&listing->tuples, may_know(listing, info.owner) ? info.query : NULL);
    add_owner(listing, info.owner);
}

static int add_far_producers(struct call *call, const char *operation,
                             const struct relation *relation, size_t columns, struct tuples *tuples)
{
    struct request request = {"RegistryServlet", .operation = operation};

    request_add_text(&request, "vdbName", call_text(call, "vdbName"));
    request_add_text(&request, "tableName", call_text(call, "tableName"));
    request_add_text(&request, "forSubject", call->caller->subject);
    return canvass(call->services->federation, relation, request, columns, tuples, &call->err);
}

/* Without `add_producer`, it lists the consumers. Another server asks on behalf of its user. */
static int list(struct call *call, const char *operation, registry_visitor *add_producer,
                size_t columns)
{
    const char *vdb = call_text(call, "vdbName"), *name = call_text(call, "tableName");
    const char *far_user = call_optional_text(call, "forSubject");
    const struct relation *relation =
        call->failed ? NULL : schema_find(call->services->schema, vdb, name, &call->err);
    struct listing listing = {.server_url = call->services->url,
                              .subject = *far_user ? far_user : call->caller->subject,
                              .owns_server = !*far_user && call->caller->owns_server};
    int status = 0;

    if (!relation)
        return -1;
    if (*far_user)
        status = call_require_peer(call, relation);
    if (status == 0 && add_producer)
        registry_find(call->services->registry,
                      &(struct interest){relation, NULL, add_producer, &listing, {0}});
    else if (status == 0)
        registry_each_interest(call->services->registry, relation, list_consumer, &listing);
    if (add_producer && !*far_user)
        status = add_far_producers(call, operation, relation, columns, &listing.tuples);
    relation_release(relation);
    return reply_tuples(call, status, &listing.tuples, columns);
}

static int get_all_producers_for_table(struct call *call)
{
    return list(call, "getAllProducersForTable", list_producer, PRODUCER_CELLS);
}

static int list_producers(struct call *call)
{
    return list(call, "listProducers", detail_producer, DETAIL_CELLS);
}

static int list_consumers(struct call *call)
{
    return list(call, NULL, NULL, CONSUMER_CELLS);
}

const struct operation registry_operations[] = {
    {"getAllProducersForTable", get_all_producers_for_table, AT(REGISTRY)},
    {"listProducers", list_producers, AT(REGISTRY)},
    {"listConsumers", list_consumers, AT(REGISTRY)},
    {0},
};
