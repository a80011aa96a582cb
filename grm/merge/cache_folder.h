/* What took long to work out from a large, finished trace is kept for the next time, in the user's
 * cache folder. It can always be made again, so nothing here reports a failure. */
#pragma once

#include "common/base/number.h"
#include "grm/merge/trace.h"

#define CACHE_SIZE_CAP ((int64_t)(2 * GIB))

/* False, with the temporary folder, where the user has none that can be written. */
bool cache_find_folder(char folder[PATH_MAX]);

/* `kind` names the content and its layout. These two give -1 for a trace that is not worth it. */
int cache_file_open(const struct trace *trace, const char *kind);
int cache_file_create(const struct trace *trace);
/* Gives a created file its name, and removes the least recently used ones beyond the cap. */
void cache_file_keep(const struct trace *trace, const char *kind, int fd);
