/* The consumer service: running queries, and the rows that wait for their clients.
 * Any thread may call it. Durations are in nanoseconds, and `now` is monotonic. A claim's kind is
 * 0. */
#pragma once

#include "common/tls/stream.h"
#include "consumer/mediator.h"
#include "producer/resource.h"

struct consumers;

/* Borrows the first four. `tls` is NULL for a server with no certificate, and `federation` for one
 * on its own. */
struct consumers *consumers_create(struct schema *schema, struct registry *registry,
                                   struct federation *federation, struct tls_host *tls,
                                   int64_t termination_interval, struct error *err);
/* Aborts every query, present and future, so that no call is left waiting. */
void consumers_stop(struct consumers *service);
void consumers_destroy(struct consumers *service); /* accepts NULL */
/* Ends the queries that have worked too long or been abandoned. Call it every second or so. */
void consumers_sweep(struct consumers *service, int64_t now);
struct resources *consumers_resources(struct consumers *service);

struct consumer_request {
    struct query_terms terms;
    const char *const *selects; /* only a continuous consumer may have more than one */
    size_t select_count;
    int64_t timeout; /* 0 for none */
    /* From another server: which rows it means. With no SELECT, it gets them as they are stored. */
    const struct relation *const *relations;
    const char *const *predicates;
    size_t relation_count;
};

/* Returns the new consumer's id, or -1. */
int consumer_create(struct consumers *service, struct consumer_request request, struct error *err);

struct consumer_reply {
    struct buffer warning;
    bool ended;
};

/* Appends reply number `cursor`, counted from wherever the client starts, waiting up to `wait` for
 * a row. Asking for a reply acknowledges the one before, and asking again gives the same reply, so
 * no row is lost or doubled when a connection breaks. The first starts with a frame of no rows that
 * names the columns. */
int consumer_pop_frames(struct consumers *service, struct claim claim, int64_t cursor, int64_t wait,
                        struct buffer *frames, struct consumer_reply *reply, struct error *err);

/* Takes one row of a batch whose columns are all decoded, or returns false to leave it for later.
 */
typedef bool row_taker(void *context, const struct batch *batch, size_t row);
/* Offers each row that is ready, once, waiting up to `wait` for the first. A consumer gives either
 * rows or frames. */
int consumer_pop_rows(struct consumers *service, struct claim claim, int64_t wait, row_taker *take,
                      void *context, struct consumer_reply *reply, struct error *err);

/* `type` is NULL for an expression. */
typedef void column_visitor(void *context, const char *name, const char *type);
int consumer_columns(struct consumers *service, struct claim claim, column_visitor *visit,
                     void *context, struct error *err);

int consumer_abort(struct consumers *service, struct claim claim, struct error *err);
/* Returns 1, 0, or -1. */
int consumer_has_aborted(struct consumers *service, struct claim claim, struct error *err);
int consumer_close(struct consumers *service, struct claim claim, struct error *err);
