/* The four services, behind a Unix socket and perhaps HTTPS. */
#pragma once

#include "server/secondaries.h"
#include "server/servlet.h"

struct server_place {
    int listener; /* the Unix socket */
    const char *url;
    const char *scratch_folder;
    const char *database_path; /* NULL to keep nothing */
};

struct server {
    struct services services;
    struct producer_services producer_services;
    struct database *own, *shared, *listener, *archives; /* the last three are in PostgreSQL */
    struct journal *journal;
    struct tls_host tls;
    struct http_server *local, *https;
    struct buffer owner;
    char host[256], https_url[300];
    int port;
    struct rations rations;
    const char *database_path;
    uint64_t vdb_files_seen, certificate_seen;
    struct secondaries secondaries;
};

/* Fills a zeroed server, takes over the listener, and borrows the rest. Call server_stop() even
 * after a failure. */
int server_start(struct server *server, const struct server_settings *settings,
                 struct server_place place, struct error *err);
/* Reads the certificate and the VDB files again. After a fault it keeps what it had. */
void server_reload(struct server *server);
/* Call it every second or so, with the monotonic time. */
void server_sweep(struct server *server, int64_t now);
/* Whether --idle-exit applies: no client has called, and none has a resource or rows in memory. */
bool server_is_idle(struct server *server, int64_t now);
void server_stop(struct server *server);
