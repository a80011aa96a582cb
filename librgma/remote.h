/* A producer or a consumer at a server. It remembers how it was made, and is made again when the
 * server has forgotten it, as after a restart. Hold `lock` for each call, unless it says otherwise.
 */
#pragma once

#include "common/base/list.h"
#include "librgma/request.h"

#include <pthread.h>
#include <stdatomic.h>

struct remote {
    pthread_mutex_t lock;
    const struct site *site;
    struct request creation;
    ARRAY(struct request) declarations;
    _Atomic int id; /* negative while the server has no complete one */
    unsigned restorations;

    /* For keep_alive.h. */
    bool works_alone; /* its client may make no call that would restore it */
    _Atomic int64_t last_call, interval;
    struct list link;
};

/* Fills a zeroed remote, and takes over `creation`, whose patience serves for all its calls. A
 * NULL `site` is the one in the settings. Free the remote even after a failure. */
int remote_create(struct remote *remote, const struct site *site, struct request creation,
                  struct error *err);
/* The same for a consumer. If all of its result is in `reply`, the server has none afterwards. */
int remote_query(struct remote *remote, struct request creation, struct reply *reply,
                 struct error *err);
void remote_free(struct remote *remote);

/* `reply` may be NULL. */
int remote_call(struct remote *remote, struct request request, struct reply *reply,
                struct error *err);
/* The same, but it fails with ERROR_UNKNOWN_RESOURCE, and leaves the restoring to the next call. */
int remote_attempt(struct remote *remote, struct request request, struct reply *reply,
                   struct error *err);
/* Takes over `declaration`. */
int remote_declare(struct remote *remote, struct request declaration, struct error *err);

/* A call with no parameters, for which the lock is not needed, and which restores nothing. */
int remote_signal(struct remote *remote, const char *operation, struct reply *reply,
                  struct error *err);
/* The same, but it takes the lock to restore the resource if it must. */
int remote_signal_or_restore(struct remote *remote, const char *operation, struct reply *reply,
                             struct error *err);
/* `operation` is "close" or "destroy". The lock is not needed. */
int remote_end(struct remote *remote, const char *operation, struct error *err);
