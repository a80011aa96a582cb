/* The courier's thread. */
#pragma once

#include "grm/link/courier.h"

void *sender_run(void *context);

/* Needs the courier's lock. */
static inline void courier_wait(struct courier *courier, int64_t until)
{
    struct timespec deadline = clock_timespec(until);

    pthread_cond_clockwait(&courier->changed, &courier->lock, CLOCK_MONOTONIC, &deadline);
}
