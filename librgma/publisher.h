/* The client's side of a primary producer's frames. It keeps each frame until the server has
 * acknowledged it. Use it from one thread at a time. */
#pragma once

#include "common/table/builder.h"
#include "librgma/remote.h"

/* One declared table. It lives as long as its publisher. */
struct outlet {
    uint64_t sequence;       /* of the next row */
    struct builder builder;  /* the caller gives it the columns, and then rows */
    struct table definition; /* for the caller to fill, if it likes */
    char table[];
};

struct publisher {
    struct remote remote;
    uint64_t origin;
    ARRAY(struct outlet *) outlets;
    frame_list queue;
    size_t queued_bytes, stored_rows;
};

struct producer_terms {
    bool secondary, on_disk, history, latest;
    const char *store_name; /* may be NULL */
    int64_t patience;       /* for each call; 0 for the usual */
};

struct request producer_creation(struct producer_terms terms);
struct request producer_declaration(const char *table, const char *predicate);

/* Fills a zeroed publisher. Free it even after a failure. */
int publisher_open(struct publisher *publisher, const struct site *site,
                   struct producer_terms terms, struct error *err);
void publisher_free(struct publisher *publisher);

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
