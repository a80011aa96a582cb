/* How many connections come from each place: a Unix user, an IPv4 address, or an IPv6 network.
 * That is all that is known of a client until it has sent a request. Any thread may call these. */
#pragma once

#include "common/base/map.h"

#include <pthread.h>

/* Start with it zeroed but for the first two. */
struct crowd {
    size_t most; /* from one place */
    pthread_mutex_t lock;
    struct map counts;
};

/* Returns what to leave with, or NULL if the place has too many. */
void *crowd_join(struct crowd *crowd, int socket);
void crowd_leave(struct crowd *crowd, void *place); /* accepts NULL */
