/* The consumer service: running queries, and the rows that wait for their clients.
 * Any thread may call it. Durations are in nanoseconds, and `now` is monotonic. */
#pragma once

#include "common/base/protocol.h"
#include "common/table/frame.h"
#include "registry/registry.h"
#include "schema/schema.h"

struct consumers;

/* Borrows `schema` and `registry`. */
struct consumers *consumers_create(struct schema *schema, struct registry *registry,
                                   struct error *err);
/* Aborts every query, present and future, so that no call is left waiting. */
void consumers_stop(struct consumers *service);
void consumers_destroy(struct consumers *service); /* accepts NULL */
/* Ends the queries that have timed out or been abandoned. Call it every few seconds. */
void consumers_sweep(struct consumers *service, int64_t now);

struct consumer_request {
    enum query_type type;
    const char *const *selects; /* only a continuous consumer may have more than one */
    size_t select_count;
    int64_t interval; /* how far back it looks; negative if not given */
    int64_t timeout;  /* 0 for none */
};

/* Returns the new consumer's id, or -1. */
int consumer_create(struct consumers *service, struct consumer_request request, struct error *err);

struct consumer_reply {
    struct buffer *frames, warning;
    bool ended;
};

/* Gives reply number `cursor`, counted from 0, waiting up to `wait` for a row. Asking for a reply
 * acknowledges the one before, and asking again gives the same reply, so no row is lost or doubled
 * when a connection breaks. Reply 0 starts with a frame of no rows for each SELECT. */
int consumer_pop(struct consumers *service, int id, int64_t cursor, int64_t wait,
                 struct consumer_reply *reply, struct error *err);

int consumer_abort(struct consumers *service, int id, struct error *err);
void consumer_close(struct consumers *service, int id);
