/* A table's definition, as a client gets it. */
#pragma once

#include "common/table/table.h"
#include "librgma/site.h"

/* Fills an empty `table`, a table's metadata included, which the caller frees even after a failure.
 * A NULL `site` is the one in the settings. `base` may be NULL; it gets a view's table, or "". */
int definition_fetch(const struct site *site, const char *full_name, struct table *table,
                     char base[TABLE_MAX_NAME + 1], struct error *err);
