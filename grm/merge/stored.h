#pragma once

#include "common/table/source.h"
#include "grm/merge/trace.h"

/* A pass over a published table's frames in the file's order, with Rank filled in where it was
 * not yet known. While the trace grows, it gives more after each refresh. */
struct cursor *stored_open(struct trace *trace, enum grm_table table, struct error *err);

/* Appends the newest row for each key, with Rank filled in likewise. */
int stored_latest(struct trace *trace, enum grm_table table, frame_list *out, struct error *err);
