/* The client's side of a primary producer. It keeps each frame until the server has acknowledged
 * it, and makes the producer again if the server has forgotten it.
 * Use it from one thread at a time. */
#pragma once

#include "common/table/builder.h"
#include "librgma/connection.h"

struct publisher;

/* One declared table. It lives as long as its publisher. */
struct outlet {
    char *table, *predicate;
    int history_seconds, latest_seconds;
    uint64_t sequence;      /* of the next row */
    struct builder builder; /* the caller gives it the columns, and then rows */
};

struct publisher *publisher_create(const char *url, bool history, bool latest, struct error *err);
/* Ends the producer at the server: "close" keeps its rows for queries, and "destroy" does not. */
int publisher_end(struct publisher *publisher, const char *operation, struct error *err);
void publisher_free(struct publisher *publisher); /* accepts NULL */
struct connection *publisher_connection(struct publisher *publisher);

/* Declaring a table again gives the same outlet. */
struct outlet *publisher_declare(struct publisher *publisher, const char *table,
                                 const char *predicate, int history_seconds, int latest_seconds,
                                 struct error *err);
/* NULL if the table was not declared by this name, in any letter case. */
struct outlet *publisher_outlet(struct publisher *publisher, const char *table);

/* Queues the outlet's rows, if it has any, as one frame. */
int publisher_seal(struct publisher *publisher, struct outlet *outlet, enum compression compression,
                   struct error *err);
/* Sends the queue. After a temporary error it is kept, and can be sent again with no row doubled.
 * A permanent error is about one frame, which is dropped; those after it are kept. */
int publisher_send(struct publisher *publisher, struct error *err);
/* Empties the queue without sending it. */
void publisher_discard(struct publisher *publisher);

struct publisher_totals {
    size_t queued_bytes, queued_rows, stored_rows;
};

struct publisher_totals publisher_totals(const struct publisher *publisher);
