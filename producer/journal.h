/* Frames for archives in PostgreSQL wait on the server's own disk while that is away, and a thread
 * moves them on afterwards, also after a restart. Any thread may call these. */
#pragma once

#include "producer/archive.h"
#include "schema/schema.h"

/* Borrows all three. */
struct journal *journal_open(struct database *own, struct database *postgres, struct schema *schema,
                             struct error *err);
void journal_close(struct journal *journal); /* accepts NULL */

/* Whether PostgreSQL failed when it was last tried. Accepts NULL. */
bool journal_is_needed(const struct journal *journal);
/* Keeps a frame that archive.journal's PostgreSQL did not take. */
int journal_add(struct archive archive, struct archived_frame about, struct error *err);
/* NULL if the frame is not waiting. */
struct frame *journal_fetch(struct archive archive, int64_t serial);
/* Moves on all that waits. Accepts NULL. */
int journal_drain(struct journal *journal, struct error *err);
