/* Times and durations, in nanoseconds. Header only, so that the recorder can use it too. */
#pragma once

#include <stdint.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t clock_read(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline int64_t clock_monotonic(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static inline int64_t clock_wall(void)
{
    return clock_read(CLOCK_REALTIME);
}

/* What to add to the monotonic clock to get the wall clock's time, as of now. */
static inline int64_t clock_epoch(void)
{
    return clock_wall() - clock_monotonic();
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / SECOND, .tv_nsec = ns % SECOND};
}

/* A signal ends the sleep early. */
static inline void clock_sleep(int64_t ns)
{
    struct timespec duration = clock_timespec(ns);

    nanosleep(&duration, NULL);
}
