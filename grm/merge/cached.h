/* A derived table whose frames are kept in the cache folder, so that only its first whole pass has
 * to replay the trace. */
#pragma once

#include "common/table/source.h"
#include "grm/merge/trace.h"

/* As derived_open(), for a trace that is not refreshed meanwhile. */
struct cursor *cached_open(struct trace *trace, enum grm_table table, struct error *err);
