/* A process as its R-GMA server knows it. It does not change once it has joined. */
#pragma once

#include "common/base/clock.h"
#include "common/table/value.h"
#include "librgma/subscriber.h"

#include <limits.h>

/* A server that takes longer is taken to be away, since an event loop may be waiting. */
#define SERVER_PATIENCE (5 * SECOND)

struct member {
    const struct site *site;
    char *subject;
    char host[HOST_NAME_MAX + 1];
};

/* Passes on the failure of a NULL `site`. Free the subject afterwards. */
int member_join(struct member *member, const struct site *site, struct error *err);

enum { MEMBER_MAX_COLUMNS = 16 };

/* A row's text lasts through its visit. */
typedef void row_visitor(void *context, const struct value *row);
/* Runs a latest query, or else a history one. `sql` has a ? for each of the strings that follow.
 * Returns 0; 1 if the answer may be incomplete, which `err` explains; or -1. */
int member_ask(const struct member *member, bool latest, row_visitor *visit, void *context,
               struct error *err, const char *sql, ...);

/* The same in steps, for any type of query. Subscribing frees `sql`; free the zeroed subscriber
 * even after a failure. */
void member_spell(struct buffer *out, const char *sql, ...);
int member_subscribe(const struct member *member, struct subscriber *subscriber,
                     enum query_type type, struct buffer *sql, struct error *err);
int member_pop(struct subscriber *subscriber, int wait_ms, row_visitor *visit, void *context,
               struct error *err);
