/* A rough picture of a large trace, from a sample of its frames, to show until the index is made.
 */
#pragma once

#include "grm/merge/trace.h"
#include "grm/prove/index.h"

/* Fills an empty index with one lane for each thread, of what it mostly did. */
int sketch_make(struct index *sketch, struct trace *trace, int64_t origin, struct error *err);
