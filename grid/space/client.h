/* A client of a space. It tries again while the space restarts, and each request counts once. In a
 * confined task it goes through the task's door. Use it from one thread at a time. */
#pragma once

#include "common/base/array.h"
#include "grid/link/link.h"
#include "grid/space/tuple.h"

struct part {
    int64_t number, address, depth;
    int fd; /* -1 while it is not connected */
    struct link link;
    bool is_listed;
};

/* Start with it zeroed but for the first three, which it borrows. */
struct space_client {
    const char *name, *owner; /* that is NULL for the caller */
    const struct site *site;  /* NULL for the one in the settings, or else the user's own server */
    struct member member;
    int64_t id, requests, located, greeting_patience;
    size_t turn;
    bool has_met; /* the space, which is then worth waiting for */
    ARRAY(struct part) parts;
    struct buffer out, in;
};

struct space_answer {
    struct rgmagrid_lease lease;
    struct fields tuple; /* it lasts until the next call */
};

/* `request` needs no client and number, and may wait RGMAGRID_FOR_EVER. `part` is that of a lease.
 * Returns 1 for yes, 0 for no, or -1. */
int space_ask(struct space_client *client, enum packet_type type, struct space_request request,
              int64_t part, struct space_answer *answer, struct error *err);
void space_client_free(struct space_client *client);
