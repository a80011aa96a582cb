/* A thread that accepts connections. libmicrohttpd's own spins when descriptors have run out, or
 * else takes no more until a connection ends. This one pauses, and tries again. */
#pragma once

#include "common/base/error.h"

#include <pthread.h>
#include <sys/socket.h>

/* Start with it zeroed but for the first three. */
struct usher {
    int listener;
    /* Takes over the socket. */
    void (*admit)(void *context, int socket, const struct sockaddr *peer, socklen_t size);
    void *context;

    pthread_t thread;
    bool is_running;
};

int usher_start(struct usher *usher, struct error *err);
/* Closes the listener, even if it never started. */
void usher_stop(struct usher *usher);
