/* How many connections come from each place: a Unix user, an IPv4 address, or an IPv6 network.
 * That is all that is known of a client until it has sent a request. Any thread may call these. */
#pragma once

#include "common/base/map.h"

#include <pthread.h>

/* Start with it zeroed but for the first three. */
struct crowd {
    size_t most_from_one, most_in_all;
    pthread_mutex_t lock;
    struct map counts;
    size_t total;
};

/* Returns what to leave with; or logs why it is refused, and returns NULL. */
void *crowd_join(struct crowd *crowd, int socket);
void crowd_leave(struct crowd *crowd, void *place); /* accepts NULL */
