/* The producer service: primary, secondary and on-demand producers, and their stores.
 * Any thread may call it. Durations are in nanoseconds, and `now` is monotonic. A claim's kind is
 * an enum producer_kind. */
#pragma once

#include "producer/resource.h"
#include "producer/store.h"
#include "registry/federation.h"

/* The longest retention period that can be declared. */
#define FOR_EVER_NS (INT32_MAX * SECOND)

struct producers;

/* Fills a secondary producer's store. That takes a consumer, which this service cannot make. */
struct relays {
    void *(*start)(void *context, const struct registration *registration, struct error *err);
    void (*stop)(void *relay);
    void *context;
};

/* All are borrowed. */
struct producer_services {
    struct schema *schema;
    struct registry *registry;
    struct database *database;
    struct relays relays;
    const char *host, *url;
    struct federation *federation; /* may be NULL */
    struct journal *journal;       /* if `database` is PostgreSQL */
};

/* Borrows `folder`, where it keeps what does not fit in memory. */
struct producers *producers_create(struct producer_services services, struct storage_limits limits,
                                   const char *folder, int64_t termination_interval,
                                   struct error *err);
void producers_destroy(struct producers *service); /* accepts NULL */
/* Drops expired rows, and ends the producers that are finished with. Call it every few seconds. */
void producers_sweep(struct producers *service, int64_t now);
struct resources *producers_resources(struct producers *service);
const struct storage *producers_storage(const struct producers *service);

/* `store_name` is NULL for a store that ends with its producer. Returns the new id, or -1. */
int producer_create(struct producers *service, struct producer_info info, const char *store_name,
                    struct error *err);

struct declaration {
    const char *table, *predicate;
    int64_t history_retention, latest_retention;
};

/* The table is registered by the time that this returns. */
int producer_declare(struct producers *service, struct claim claim, struct declaration declaration,
                     struct error *err);
/* Fills in the retention periods of declaration->table. */
int producer_recall(struct producers *service, struct claim claim, struct declaration *declaration,
                    struct error *err);

/* Stores frames until one fails, and counts them in *stored. A frame that was stored before is
 * counted, and not stored again. */
int producer_insert_frames(struct producers *service, struct claim claim, const frame_list *frames,
                           size_t *stored, struct error *err);

struct statements {
    const char *const *texts;
    size_t count;
    int64_t latest_retention; /* 0 for the declared one */
    const char *vdb;          /* of a bare table name; empty for the default */
    size_t preceding;         /* in the caller's list, by which an error numbers them */
};

/* The same for INSERT statements. */
int producer_insert(struct producers *service, struct claim claim, struct statements statements,
                    size_t *stored, struct error *err);

/* A closed primary producer answers queries until its rows have expired, or until its named store
 * is wanted. Any other ends at once, as a destroyed one does. */
int producer_close(struct producers *service, struct claim claim, bool destroy, struct error *err);

int producers_drop_store(struct producers *service, const struct caller *caller, const char *name,
                         struct error *err);
