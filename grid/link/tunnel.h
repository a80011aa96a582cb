/* A connection made of rows of grid.Packet. The server vouches for who is at each end, and only the
 * recipient can read a row, so neither end needs an open port or the other's certificate.
 *
 * Each end numbers its rows from 0, and says in each how many bytes it has passed on. A row comes
 * at least every second, and one without data is the last. A gap or a silence ends the connection.
 */
#pragma once

#include "grid/link/member.h"

#include <pthread.h>

struct tunnel_ends {
    const struct member *member; /* borrowed until the thread has ended */
    const char *peer;            /* its subject */
    int64_t address;             /* of the service */
    int64_t link;                /* which the caller chose, and is its address */
    bool calls;                  /* this is the caller's end */
};

/* Returns a socket at once. `thread` ends soon after that is closed, and ends it if the peer is
 * lost. */
int tunnel_open(struct tunnel_ends ends, pthread_t *thread, struct error *err);
/* The rows by which callers come to an address: their subject, and their link. */
int tunnel_subscribe_to_callers(const struct member *member, int64_t address,
                                struct subscriber *subscriber, struct error *err);
