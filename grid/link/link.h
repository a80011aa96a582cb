/* A connection to a service, which is known by its owner's subject and its address. To the caller's
 * own service on the same host it is a Unix socket, and to any other a tunnel through the server.
 */
#pragma once

#include "grid/link/member.h"

#include <pthread.h>

/* A zeroed one has nothing to wait for. */
struct link {
    pthread_t thread;
    bool has_thread;
};

/* Returns a socket at once, which ends if the service does not answer. */
int link_connect(struct link *link, const struct member *member, const char *owner, int64_t address,
                 struct error *err);
/* Call it after closing the socket: it waits until the other end has been told. */
void link_end(struct link *link);

enum { LINK_NAME_SIZE = 48 };
const char *link_socket_name(int64_t address, char name[LINK_NAME_SIZE]);
/* Returns a socket to one of this user's that listens by that name; or -1, with errno set. */
int link_connect_locally(const char *name);
