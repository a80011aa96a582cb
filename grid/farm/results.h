/* The files that a task has made. They are kept aside until it has ended, so that only one of its
 * runs counts. */
#pragma once

#include "grid/farm/backlog.h"
#include "grid/wire/packet.h"

/* Takes a FILE or a CHUNK. An engine is not trusted: they may take at most `most` bytes. */
int results_add(struct backlog *results, struct packet packet, int64_t most, struct error *err);
/* Writes them below `folder`. One whose name is taken gets NAME.1 or the like, and a line in the
 * log. It goes on after one that it cannot write. */
int results_write(const struct backlog *results, int folder, struct error *err);
