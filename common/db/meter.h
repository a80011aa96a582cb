/* Puts SQLite's memory and temporary files on the tab of the query that a thread works for. */
#pragma once

#include "common/base/error.h"

/* Call it before any other use of SQLite. */
int meter_install(struct error *err);
/* For a failure that SQLite puts down to memory or a full disk. If it was a refusal on this thread,
 * that replaces `err`. */
int meter_explain(struct error *err);
