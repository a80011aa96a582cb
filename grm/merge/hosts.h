/* What a trace knows of each local monitor, and of its host's clock. */
#pragma once

#include "grm/merge/trace.h"

/* Returns NULL if memory ran out. */
struct trace_host *hosts_obtain(struct trace *trace, int64_t monitor);
/* Takes a row of Clock from the trace's batch. False if memory ran out. */
bool hosts_note_clock(struct trace *trace, size_t row);
/* Works out the clocks, and with them the trace's times, from all that has been read. */
int hosts_settle(struct trace *trace, struct error *err);
void hosts_free(struct trace *trace);
