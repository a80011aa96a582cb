/* The process that offers a machine. It gives out places in the order that they were asked for, and
 * passes packets between each guest and the wardens of its tasks. */
#pragma once

#include "grid/engine/sandbox.h"
#include "grid/link/member.h"

struct engine_terms {
    struct needs has; /* cores and memory for all tasks; disk and seconds for each */
    struct confinement confinement;
    int64_t price; /* of a core for a minute */
    const char *guests;
};

/* Serves it from the event loop. */
int engine_start(const struct member *member, struct engine_terms terms, struct error *err);
void engine_stop(void);
