#pragma once

#include "common/table/source.h"
#include "grm/merge/merge.h"

/* A pass over Block, Message or Collective, or over Event in order of time. While the trace
 * grows, it gives more after each refresh. */
struct cursor *derived_open(struct trace *trace, enum grm_table table, enum merge_order order,
                            enum compression compression, struct error *err);
