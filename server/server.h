/* The four services behind one listening socket. */
#pragma once

#include "server/servlet.h"

struct server_settings {
    const char *url;
    const char *scratch_folder;
    const char *const *vdb_folders; /* ends with NULL; an earlier folder's VDB wins */
    struct storage_limits limits;
};

struct server {
    struct services services;
    struct http_server *http;
};

/* Fills a zeroed server, and takes over `listener`. Call server_stop() even after a failure. The
 * settings' strings must outlive the server. */
int server_start(struct server *server, int listener, const struct server_settings *settings,
                 struct error *err);
/* Call it every second or so, with the monotonic time. */
void server_sweep(struct server *server, int64_t now);
void server_stop(struct server *server);
