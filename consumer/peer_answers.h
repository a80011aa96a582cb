/* The two one-time answers that only a federation has. */
#pragma once

#include "consumer/access.h"
#include "consumer/mediator.h"

/* For another server: this one's history or latest rows of a table, as they are stored. */
struct answer *stored_rows_open(struct mediator *mediator, const struct relation *relation,
                                struct error *err);

/* Gives the rows of a static query at this server, and then those at the others. Takes over `own`.
 */
struct answer *static_union_open(struct mediator *mediator, struct answer *own, const char *sql,
                                 const struct access *access, struct error *err);
