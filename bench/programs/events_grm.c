#include <grmtrace.h>

#define BEGIN() GRM_BEGIN("work")
#define END() GRM_END()
#include "bench/programs/event_loop.h"
