/* A grant is one user's word that another may have something, such as a job's rows. It means only
 * what a table's rules make of [GRANTOR] and [GRANT]. Any thread may call these. */
#pragma once

#include "common/base/caller.h"
#include "common/db/database.h"

int grant_give(struct database *database, const struct caller *grantor, const char *grantee,
               const char *name, struct error *err);
int grant_revoke(struct database *database, const struct caller *grantor, const char *grantee,
                 const char *name, struct error *err);
/* The visitor's cells are the name and the grantee. Returns their count, or -1. */
int grant_list(struct database *database, const struct caller *grantor, database_visitor *visit,
               void *context, struct error *err);
/* Adds to a new caller those that it has been given. */
int grants_read(struct database *database, struct caller *caller, struct error *err);
