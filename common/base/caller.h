/* Who makes a request. A caller is immutable once it has been shared, and any thread may share it.
 */
#pragma once

#include "common/base/array.h"
#include "common/base/ration.h"

#include <netinet/in.h>
#include <stdatomic.h>

/* Another user has given the caller something, by a name that only rules make sense of. */
struct grant {
    char *grantor, *name;
};

struct caller {
    atomic_size_t references;
    char *subject;       /* a certificate's, or unix:NAME@HOST */
    ARRAY(char *) fqans; /* verified VOMS attributes */
    ARRAY(struct grant) grants;
    struct ration *ration; /* set by the server that it calls */
    bool owns_server;
    bool by_token;
    bool local; /* it came by the Unix socket, and has no address */
    char address[INET6_ADDRSTRLEN];
    char host[256]; /* in upper case; the address, if that has no name which leads back to it */
};

struct caller *caller_create(const char *subject, struct error *err);
int caller_add_fqan(struct caller *caller, const char *fqan, struct error *err);
int caller_add_grant(struct caller *caller, const char *grantor, const char *name,
                     struct error *err);
/* `caller`, shared; or a copy without the grants that `later` has no more. */
struct caller *caller_less_revoked(struct caller *caller, const struct caller *later,
                                   struct error *err);
struct caller *caller_share(struct caller *caller);
void caller_release(struct caller *caller); /* accepts NULL */
