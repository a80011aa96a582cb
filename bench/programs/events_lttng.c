#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "bench/programs/lttng_points.h"

#define BEGIN() lttng_ust_tracepoint(bench, begin, 1)
#define END() lttng_ust_tracepoint(bench, end)
#include "bench/programs/event_loop.h"
