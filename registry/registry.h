/* The registry service: who publishes which rows of which table, and who wants to hear of it.
 * Any thread may call it. */
#pragma once

#include "common/base/caller.h"
#include "common/base/list.h"
#include "common/table/condition.h"
#include "schema/relation.h"

struct registry;

enum producer_kind {
    PRODUCER_PRIMARY,
    PRODUCER_SECONDARY,
    PRODUCER_ON_DEMAND,
    PRODUCER_KIND_COUNT
};

static inline const char *producer_kind_name(enum producer_kind kind)
{
    static const char *const names[] = {"primary", "secondary", "on-demand"};

    return names[kind];
}

static inline const char *producer_servlet_name(enum producer_kind kind)
{
    static const char *const names[] = {"PrimaryProducerServlet", "SecondaryProducerServlet",
                                        "OnDemandProducerServlet", ""};

    return names[kind];
}

/* Where an on-demand producer's queries go. */
struct handler_address {
    char host[INET6_ADDRSTRLEN]; /* in digits */
    int port;
};

/* What all the tables of one producer share. */
struct producer_info {
    int id;
    enum producer_kind kind;
    bool history, latest;
    bool shares_store; /* others may name its store, and so publish through it; it never ends */
    struct caller *owner;
    struct handler_address handler;
};

/* One table of one producer. The registry borrows it until it is removed. */
struct registration {
    const struct relation *relation; /* as it was when it was declared */
    const struct producer_info *producer;
    char *predicate;         /* "WHERE ..." or "" */
    struct condition *where; /* the same, parsed */
    int64_t history_retention;
    int64_t since;       /* monotonic */
    struct store *store; /* NULL for an on-demand producer */
    struct list link;
};

/* Runs under the registry's lock, so it must not call the registry. */
typedef void registry_visitor(void *context, const struct registration *registration);

/* A wish for the producers of a table or view that may have rows which meet `where`. */
struct interest {
    const struct relation *relation;
    const struct condition *where;
    registry_visitor *visit;
    void *context;
    struct list link;
};

struct registry *registry_create(struct error *err);
void registry_destroy(struct registry *registry); /* accepts NULL */

/* Subscribers have been told by the time that it returns. */
int registry_add(struct registry *registry, struct registration *registration, struct error *err);
/* This and registry_unsubscribe() accept a zeroed link. */
void registry_remove(struct registry *registry, struct registration *registration);

/* Visits the producers that there are now. */
void registry_find(struct registry *registry, const struct interest *interest);
/* Visits those too that come later, until it is unsubscribed. Borrows `interest` so long. */
int registry_subscribe(struct registry *registry, struct interest *interest, struct error *err);
void registry_unsubscribe(struct registry *registry, struct interest *interest);
/* Visits the subscribers of a table and its views, under the registry's lock. */
void registry_each_interest(struct registry *registry, const struct relation *relation,
                            void (*visit)(void *context, const struct interest *), void *context);

/* A table that has producers here. */
struct offer {
    int64_t table_id;
    bool has_copies; /* some are secondary */
};

typedef ARRAY(struct offer) offer_list;

int registry_offers(struct registry *registry, offer_list *offers, struct error *err);
/* Changes when those do. */
int64_t registry_version(const struct registry *registry);
bool registry_has_copies(struct registry *registry, const struct relation *relation);
