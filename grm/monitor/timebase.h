/* Turns a process's ticks into nanoseconds since the epoch.
 *
 * The host's time is its monotonic clock, tied to the epoch once. The counter is sampled against it
 * at every sweep, and ticks are interpolated between samples. That is one rising function for all
 * processes, so it keeps their order, and its error does not grow with the job's length. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { TIMEBASE_SAMPLES = 4096, SLOPE_BITS = 32 };

/* A straight piece of the function, from `ticks` up to `ticks + length`. */
struct stretch {
    uint64_t ticks, length;
    int64_t ns;
    uint64_t slope; /* nanoseconds a tick, in fixed point */
};

struct timebase {
    int64_t epoch; /* what to add to the monotonic clock */
    size_t count;
    struct sample {
        uint64_t ticks;
        int64_t ns;
    } samples[TIMEBASE_SAMPLES]; /* the newest ones, in a circle */
};

void timebase_init(struct timebase *timebase, int64_t epoch);
int64_t timebase_now(const struct timebase *timebase);
/* Takes a sample, and returns its time. Ticks read before it can then be converted. */
int64_t timebase_sample(struct timebase *timebase);

/* A stretch that holds `ticks`. Without the counter, ticks are monotonic nanoseconds. */
struct stretch timebase_find(const struct timebase *timebase, bool uses_counter, uint64_t ticks);

static inline bool stretch_holds(const struct stretch *stretch, uint64_t ticks)
{
    return ticks - stretch->ticks < stretch->length;
}

static inline int64_t stretch_scale(const struct stretch *stretch, uint64_t ticks)
{
    return (int64_t)((unsigned __int128)ticks * stretch->slope >> SLOPE_BITS);
}

static inline int64_t stretch_convert(const struct stretch *stretch, uint64_t ticks)
{
    return stretch->ns + stretch_scale(stretch, ticks - stretch->ticks);
}
