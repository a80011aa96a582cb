/* The schema service: the virtual databases, and the definitions of their tables.
 * Any thread may call it. A NULL or empty name of a VDB means "default". */
#pragma once

#include "common/db/database.h"
#include "schema/change.h"

struct schema;

/* Borrows `database`, and reads the tables that it has kept. */
struct schema *schema_create(struct database *database, struct error *err);
void schema_destroy(struct schema *schema); /* accepts NULL */

/* Serves these VDBs, as vdb_file.h reads them. Others are hidden, and keep their tables. */
int schema_set_vdbs(struct schema *schema, const json_t *vdbs, struct error *err);
/* The caller releases the result. */
json_t *schema_vdbs(struct schema *schema);

/* Those that its VDB's file lists. The caller releases the result. */
json_t *schema_hosts_of(struct schema *schema, const struct relation *relation);
/* Takes in what other servers have changed, as far as a mirror has it. */
void schema_refresh(struct schema *schema);

/* Takes "vdb.table". */
bool schema_serves_vdb_of(struct schema *schema, const char *full_name);

/* Grows with every change, so that whoever holds a relation knows when to look it up again. */
uint64_t schema_version(const struct schema *schema);

/* Returns 1, 0 if it changes nothing, or -1. */
int schema_change(struct schema *schema, const struct caller *caller, struct change change,
                  struct error *err);

/* The caller releases the result. */
const struct relation *schema_find(struct schema *schema, const char *vdb, const char *name,
                                   struct error *err);
/* Takes "vdb.table" or "table". */
const struct relation *schema_find_full(struct schema *schema, const char *full_name,
                                        struct error *err);
/* As schema_find(), for a caller who must be allowed to see the definition. */
const struct relation *schema_describe(struct schema *schema, const struct caller *caller,
                                       const char *vdb, const char *name, struct error *err);

typedef void schema_visitor(void *context, const struct relation *relation);
/* Visits the tables and views that the caller may see, in order of name. */
int schema_list(struct schema *schema, const struct caller *caller, const char *vdb,
                schema_visitor *visit, void *context, struct error *err);
