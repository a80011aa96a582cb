/* Makes chosen calls fail: those that take memory, a thread or a descriptor, and those that write.
 * Link it into a test, or preload it with these variables:
 *
 *     FAULT_PLAN   the file that holds the plan, which all the processes share
 *     FAULT_AT     the one call to fail, if the plan is not set otherwise
 *     FAULT_IN     counts only calls from this program or library, by the start of its name
 */
#pragma once

#include <stdint.h>

struct fault_plan {
    _Atomic int64_t calls;       /* so far */
    _Atomic int64_t first, last; /* of those that fail, counted from 1 */
};

/* That of this process; NULL for none. */
extern struct fault_plan *_Atomic own_fault_plan;

/* Creates the file if need be. */
struct fault_plan *fault_plan_map(const char *path);
