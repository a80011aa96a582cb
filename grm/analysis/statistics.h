/* Exact figures for one stretch of time, as JSON for PROVE. */
#pragma once

#include "grm/merge/trace.h"

#include <stdatomic.h>

struct stretch_of_time {
    int64_t origin; /* from which the reply's times count */
    int64_t from, to;
};

/* It gives up with an error once another thread has set *cancelled. */
int statistics_write(struct trace *trace, struct stretch_of_time stretch,
                     const atomic_bool *cancelled, struct buffer *out, struct error *err);
