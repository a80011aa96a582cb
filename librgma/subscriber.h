/* The client's side of a consumer. Use it from one thread at a time. */
#pragma once

#include "common/base/protocol.h"
#include "common/table/frame.h"
#include "librgma/remote.h"

struct subscriber {
    struct remote remote;
    struct reply reply;
    int64_t cursor;
    unsigned restorations_told;
    bool has_reply; /* which has not been popped */
    bool ended;
};

struct subscriber_query {
    enum query_type type;
    const char *const *selects; /* only a continuous query may have more than one */
    size_t select_count;
    int interval_seconds, timeout_seconds; /* 0 for none */
    int64_t patience;                      /* for each call; 0 for the usual */
};

/* The request that makes the consumer, to which a directed query adds its producers. */
struct request subscriber_creation(struct subscriber_query query);

/* Fills a zeroed subscriber, and takes over `creation`. The query is running by the time that this
 * returns. Free the subscriber even after a failure. */
int subscriber_open(struct subscriber *subscriber, const struct site *site, struct request creation,
                    struct error *err);
/* The same, but it waits for the first rows, and a small result then takes no further call. */
int subscriber_query(struct subscriber *subscriber, struct request creation, struct error *err);
void subscriber_free(struct subscriber *subscriber);

/* Appends the next frames to the empty list `frames`, waiting up to `wait_ms` for a row. The first
 * reply starts with a frame of no rows that names the columns. *warning is NULL or lasts until the
 * next call. After a temporary error, calling again loses and doubles nothing. */
int subscriber_pop(struct subscriber *subscriber, int wait_ms, frame_list *frames,
                   const char **warning, struct error *err);
