/* Keeps a task within its limits, from inside its sandbox, whose first process this is. */
#pragma once

#include "grid/task/terms.h"

#define SCRATCH "/tmp"

struct guard {
    struct needs limits;
    int64_t processes;
    int64_t ran, looked; /* for how long; and when it last did */
    bool is_paused;
};

/* Takes from this process, and all that it starts, what the limits could not count. */
int guard_raise(struct guard *guard, struct error *err);
/* Call it often. It fails once a limit has been passed. */
int guard_look(struct guard *guard, struct error *err);
