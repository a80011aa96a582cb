/* An archive in PostgreSQL has its rows twice: as frames, for our queries, and as an ordinary
 * table, for everyone else's. These need the archive's transaction. */
#pragma once

#include "producer/archive.h"

/* Makes the table, or gives it the columns that it lacks. */
int typed_table_prepare(struct archive archive, const struct table *table, struct error *err);
/* Rows get their frame's serial, by which they expire. */
int typed_table_add(struct archive archive, const struct table *table,
                    const struct archived_frame *frames, size_t count, struct error *err);
