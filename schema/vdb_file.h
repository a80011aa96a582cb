#pragma once

#include "schema/schema.h"

/* Adds a VDB for each *.xml in `folder`, but leaves those that the schema has already. */
int vdb_files_load(struct schema *schema, const char *folder, struct error *err);
