/* A query's part at another server. A thread of its own gathers the rows, so that all servers work
 * at once. Use the fetch from one thread at a time. */
#pragma once

#include "consumer/access.h"
#include "consumer/mediator.h"
#include "librgma/request.h"
#include "producer/inbox.h"

struct fetch;

/* The request for a consumer with the mediator's terms, to which the caller adds what it wants. */
struct request fetch_request(const struct mediator *mediator);
/* Adds that the rows of this table are wanted, as they are stored, if they meet both conditions. */
void fetch_request_rows(struct request *request, const struct relation *relation,
                        const struct condition *on_base, const struct condition *on_relation);
/* Adds that a SELECT is to see only these rows of its table. */
void fetch_request_select(struct request *request, const char *sql, const struct access *access);

/* `token` is posted to the inbox, which must have room, whenever fetch_take() has something to
 * give. It copies the request. */
struct fetch *fetch_start(const struct site *site, const struct request *request,
                          bool is_continuous, struct inbox *inbox, void *token, struct error *err);
/* Waits until the query runs there, or the first attempt has failed. */
void fetch_await_start(struct fetch *fetch);
/* Appends the frames that have come. What went wrong, it tells the mediator by the server's name,
 * unless that is NULL. Returns 1, 0 after the last, or -1. */
int fetch_take(struct fetch *fetch, frame_list *out, struct mediator *mediator, struct error *err);
/* It does not wait for the thread. Accepts NULL. */
void fetch_stop(struct fetch *fetch);

/* The one-time fetches of one query. Start with it zeroed. */
struct fetches {
    struct inbox inbox;
    ARRAY(struct fetch *) all;
    size_t running;
};

/* Starts one at each of these that may have rows. Takes over `request`. */
int fetches_start(struct fetches *fetches, const peer_list *peers, struct request request,
                  struct error *err);
/* Waits for any server's next frames, unless the query is cancelled. Returns 1, 0 after the last,
 * or -1. */
int fetches_take(struct fetches *fetches, frame_list *out, struct mediator *mediator,
                 struct error *err);
void fetches_free(struct fetches *fetches);
