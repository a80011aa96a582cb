#include "grm/monitor/timebase.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "grm/trace/arena.h"

enum { ATTEMPTS = 3 };

static const struct sample *sample_at(const struct timebase *timebase, size_t number)
{
    return &timebase->samples[number % TIMEBASE_SAMPLES];
}

int64_t timebase_now(const struct timebase *timebase)
{
    return clock_monotonic() + timebase->epoch;
}

/* The quickest of a few attempts is the one that no interrupt came into. */
int64_t timebase_sample(struct timebase *timebase)
{
    struct sample best = {0};
    uint64_t shortest = UINT64_MAX;

    for (int i = 0; i < ATTEMPTS; i++) {
        uint64_t before = counter_read();
        int64_t ns = timebase_now(timebase);
        uint64_t length = counter_read() - before;

        if (length < shortest) {
            shortest = length;
            best = (struct sample){before + length / 2, ns};
        }
    }
    if (!timebase->count || best.ticks > sample_at(timebase, timebase->count - 1)->ticks)
        timebase->samples[timebase->count++ % TIMEBASE_SAMPLES] = best;
    return best.ns;
}

void timebase_init(struct timebase *timebase, int64_t epoch)
{
    timebase->epoch = epoch;
    timebase->count = 0;
    while (timebase->count < 2)
        timebase_sample(timebase);
}

static struct stretch between(const struct sample *from, const struct sample *to)
{
    uint64_t length = to->ticks - from->ticks;
    unsigned __int128 rise = (unsigned __int128)(to->ns - from->ns) << SLOPE_BITS;

    return (struct stretch){from->ticks, length, from->ns, (uint64_t)(rise / length)};
}

struct stretch timebase_find(const struct timebase *timebase, bool uses_counter, uint64_t ticks)
{
    size_t low = timebase->count - MIN(timebase->count, TIMEBASE_SAMPLES),
           high = timebase->count - 1;
    const struct sample *oldest = sample_at(timebase, low), *newest = sample_at(timebase, high);
    struct stretch whole = between(oldest, newest);

    if (!uses_counter) {
        whole = (struct stretch){0, (uint64_t)(newest->ns - timebase->epoch), timebase->epoch,
                                 UINT64_C(1) << SLOPE_BITS};
        if (stretch_holds(&whole, ticks))
            return whole;
    }
    /* No true event is later than the newest sample. */
    if (!uses_counter || ticks >= newest->ticks)
        return (struct stretch){ticks, 1, newest->ns, whole.slope};
    if (ticks < oldest->ticks)
        return (struct stretch){ticks, 1, oldest->ns - stretch_scale(&whole, oldest->ticks - ticks),
                                whole.slope};
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(sample_at(timebase, middle)->ticks <= ticks ? &low : &high) = middle;
    }
    return between(sample_at(timebase, low), sample_at(timebase, high));
}
