/* The servers that share one PostgreSQL database. That holds the upper level of their registry:
 * which server has producers of which table. Each server knows its own producers, and chooses among
 * them when it is asked. Any thread may call these, and all of them accept NULL for a server that
 * is on its own. */
#pragma once

#include "common/db/database.h"
#include "common/tls/host.h"
#include "librgma/site.h"
#include "registry/registry.h"
#include "schema/schema.h"

struct federation;

/* All are borrowed. */
struct federation_parts {
    struct database *shared;   /* a mirror */
    struct database *listener; /* another session, which only the federation's thread uses */
    struct schema *schema;
    struct registry *registry;
    const struct tls_host *tls; /* NULL for a server that others cannot call */
    struct site credentials;    /* with this server's own URL */
};

struct federation *federation_join(struct federation_parts parts, struct error *err);
/* What this server offers now stays on record, so that queries say whose rows they lack. */
void federation_leave(struct federation *federation);
void federation_destroy(struct federation *federation); /* after leaving */

/* Takes in what other servers have changed up to now, unless PostgreSQL is known to be away. */
void federation_catch_up(struct federation *federation);
/* Tells the others which tables have producers here, if that has changed. */
void federation_offer(struct federation *federation);

struct peer {
    const struct site *site;
    bool may_offer;  /* it has producers of the table, or nobody can tell */
    bool has_copies; /* secondary ones, perhaps */
};

typedef ARRAY(struct peer) peer_list;

/* Appends the other servers of the relation's VDB. */
int federation_peers(struct federation *federation, const struct relation *relation,
                     peer_list *peers, struct error *err);
/* Whether the caller is one of those. */
bool federation_admits(struct federation *federation, const struct relation *relation,
                       const struct caller *caller);
