/* The loop that both tracers are timed in. Define BEGIN() and END(), then include this.
 *
 *     PROGRAM burst           prints the nanoseconds of an event, and of a counter read
 *     PROGRAM steady EVENTS   prints the nanoseconds of an event
 */
#pragma once

#include "common/base/clock.h"
#include "grm/trace/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BURSTS = 101, BURST_EVENTS = 40000 };

static double time_events(long count)
{
    int64_t start = clock_monotonic();

    for (long i = 0; i < count; i += 2) {
        BEGIN();
        END();
    }
    return (double)(clock_monotonic() - start) / (double)count;
}

static double time_counter(long count)
{
    int64_t start = clock_monotonic();

    for (long i = 0; i < count; i++)
        __asm__ volatile("" : : "r"(counter_read()));
    return (double)(clock_monotonic() - start) / (double)count;
}

int main(int argc, char **argv)
{
    if (argc == 3 && !strcmp(argv[1], "steady"))
        return printf("%.3f\n", time_events(strtol(argv[2], NULL, 10))) < 0;
    for (int i = 0; i < BURSTS; i++) {
        double counter = time_counter(BURST_EVENTS);

        printf("%.3f %.3f\n", time_events(BURST_EVENTS), counter);
        clock_sleep(20 * MILLISECOND);
    }
    return 0;
}
