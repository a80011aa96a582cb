/* The producer service: primary producers that keep their tables in memory stores.
 * Any thread may call it. Durations are in nanoseconds, and `now` is monotonic. */
#pragma once

#include "producer/store.h"
#include "registry/registry.h"
#include "schema/schema.h"

struct producers;

/* Borrows `schema`, `registry` and `folder`, where it keeps what does not fit in memory. */
struct producers *producers_create(struct schema *schema, struct registry *registry,
                                   struct storage_limits limits, const char *folder,
                                   struct error *err);
/* Destroy the consumers first. Accepts NULL. */
void producers_destroy(struct producers *service);
/* Drops expired rows, and ends the producers that are finished with. Call it every few seconds. */
void producers_sweep(struct producers *service, int64_t now);

/* Returns the new producer's id, or -1. */
int producer_create(struct producers *service, bool history, bool latest, struct error *err);

struct declaration {
    const char *table, *predicate;
    int64_t history_retention, latest_retention;
};

/* The table is registered by the time that this returns. */
int producer_declare(struct producers *service, int id, struct declaration declaration,
                     struct error *err);

/* Stores frames until one fails, and counts them in *stored. A frame that was stored before is
 * counted, and not stored again. */
int producer_insert(struct producers *service, int id, const frame_list *frames, size_t *stored,
                    struct error *err);

/* A closed producer answers queries until its rows have expired; a destroyed one ends at once. */
void producer_close(struct producers *service, int id, bool destroy);

/* The store behind a registration, which lasts at least while the registry is visiting that. */
struct store *producer_store(const struct registration *registration);
