/* The schema service: the virtual databases and the definitions of their tables.
 * Any thread may call it. The tables that it returns live as long as the schema. */
#pragma once

#include "common/table/table.h"

struct schema;

struct schema *schema_create(struct error *err);
void schema_destroy(struct schema *schema); /* accepts NULL */

/* Returns 1, 0 if a VDB of that name is there already, or -1. */
int schema_add_vdb(struct schema *schema, const char *name, struct error *err);
/* Returns 1, 0 if the very same table is there already, or -1. */
int schema_create_table(struct schema *schema, const char *vdb, const char *statement,
                        struct error *err);

/* A NULL or empty `vdb` means "default". */
const struct table *schema_find(struct schema *schema, const char *vdb, const char *name,
                                struct error *err);
/* Takes "vdb.table" or "table". */
const struct table *schema_find_full(struct schema *schema, const char *full_name,
                                     struct error *err);

typedef ARRAY(const struct table *) table_list;

/* Fills an empty list, in order of name. */
int schema_list(struct schema *schema, const char *vdb, table_list *tables, struct error *err);
