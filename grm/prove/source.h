/* The lines of source around a site. */
#pragma once

#include "grm/merge/trace.h"

/* JSON: the path, the first line's number, and the lines. A trace may come from anyone, so the file
 * must be one that its table Source names, and must have the name of a source file. */
int source_write(struct trace *trace, const char *site, struct buffer *out, struct error *err);
