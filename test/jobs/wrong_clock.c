/* A library to preload. WRONG_CLOCK is "START AHEAD PPM STEP": from the monotonic time START the
 * clocks gain PPM, the wall clock is AHEAD seconds ahead, and each second it is set on by STEP. */
#include "common/base/clock.h"

#include <dlfcn.h>
#include <stdlib.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*real)(clockid_t, struct timespec *);
    static int64_t start, ahead, ppm, step;
    struct timespec now;

    if (!real) {
        char *rest = getenv("WRONG_CLOCK");

        for (int64_t **field = (int64_t *[]){&start, &ahead, &ppm, &step, NULL}; rest && *field;
             field++)
            **field = strtoll(rest, &rest, 10);
        real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
    }
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return real(clock, time);
    real(CLOCK_MONOTONIC, &now);
    real(clock, time);

    int64_t since = now.tv_sec * SECOND + now.tv_nsec - start;
    *time =
        clock_timespec(time->tv_sec * SECOND + time->tv_nsec + since * ppm / 1000000 +
                       (clock == CLOCK_REALTIME ? (ahead + since / SECOND * step) * SECOND : 0));
    return 0;
}
