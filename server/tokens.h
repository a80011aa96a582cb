/* A token lets its holder act as its issuer, without the issuer's VOMS attributes. Only a digest of
 * it is stored. Any thread may call these. Expiries are timestamps. */
#pragma once

#include "common/base/caller.h"
#include "common/base/random.h"
#include "common/db/database.h"

/* Returns the token's id, or -1. */
int64_t token_issue(struct database *database, const struct caller *issuer, const char *label,
                    int64_t expiry, char secret[RANDOM_TOKEN_SIZE], struct error *err);
/* The visitor's cells are the id, the label and the expiry. */
int token_list(struct database *database, const struct caller *issuer, database_visitor *visit,
               void *context, struct error *err);
int token_revoke(struct database *database, const struct caller *issuer, int64_t id,
                 struct error *err);
struct caller *token_identify(struct database *database, const char *secret, struct error *err);
