/* An archive in PostgreSQL has its rows twice: as frames, for our queries, and as an ordinary
 * table, for everyone else's. These need the archive's transaction. */
#pragma once

#include "producer/archive.h"

/* Makes the table, or gives it the columns that it lacks. */
int typed_table_prepare(struct archive archive, const struct table *table, struct error *err);
/* `serial` is the frame's, by which its rows expire. */
int typed_table_add(struct archive archive, const struct table *table, struct frame *frame,
                    int64_t serial, struct error *err);
