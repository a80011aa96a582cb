#include "grm/merge/clock_fit.h"

#include "common/base/number.h"

#include <math.h>

/* A knot is fitted to so many samples on each side. Drift follows the temperature, so it is steady
 * only for some minutes. */
enum { REACH = 16, SAMPLES_PER_KNOT = 8 };
/* What is expected of a crystal. It keeps samples that lie close together from making up a drift.
 */
#define USUAL_DRIFT 200e-6
#define MAX_DRIFT 0.1
#define STEERING_TIME SECOND

struct line {
    struct knot middle;
    double slope;
    int64_t error;
};

static int64_t offset_on(struct line line, int64_t time)
{
    return line.middle.offset + llround(line.slope * (double)(time - line.middle.time));
}

/* Most of the fastest round trip is the same both ways. What another took more may be one-sided. */
static double weight_of(const struct clock_sample *sample, int64_t least_error)
{
    double doubt = (double)sample->error - 0.8 * (double)least_error + 1;

    return 1 / (doubt * doubt);
}

static int64_t least_miss(struct line line, const struct clock_sample *from,
                          const struct clock_sample *to)
{
    int64_t least = INT64_MAX;

    for (; from < to; from++)
        least = MIN(least, llabs(offset_on(line, from->time) - from->offset) + from->error);
    return least;
}

/* By weighted least squares. */
static struct line fit_line(const struct clock_sample *from, const struct clock_sample *to)
{
    double weights = 0, time = 0, offset = 0, spread = 1 / (USUAL_DRIFT * USUAL_DRIFT), rise = 0;
    int64_t least_error = INT64_MAX;

    for (const struct clock_sample *sample = from; sample < to; sample++)
        least_error = MIN(least_error, sample->error);
    for (const struct clock_sample *sample = from; sample < to; sample++) {
        double weight = weight_of(sample, least_error);

        weights += weight;
        time += weight * (double)(sample->time - from->time);
        offset += weight * (double)(sample->offset - from->offset);
    }

    struct line line = {
        .middle = {from->time + llround(time / weights), from->offset + llround(offset / weights)}};
    for (const struct clock_sample *sample = from; sample < to; sample++) {
        double across = (double)(sample->time - line.middle.time);

        spread += weight_of(sample, least_error) * across * across;
        rise +=
            weight_of(sample, least_error) * across * (double)(sample->offset - line.middle.offset);
    }
    line.slope = MAX(MIN(rise / spread, MAX_DRIFT), -MAX_DRIFT);
    line.error = MAX(least_miss(line, from, from + (to - from + 1) / 2),
                     least_miss(line, from + (to - from) / 2, to));
    return line;
}

static struct line line_around(struct clock_fit *fit, size_t sample)
{
    size_t count = fit->samples.count, width = MIN(count, 2 * REACH + 1);
    size_t first = MIN(sample - MIN(sample, REACH), count - width);
    struct line line = fit_line(fit->samples.items + first, fit->samples.items + first + width);

    fit->error = MAX(fit->error, line.error);
    fit->drift = line.slope;
    return line;
}

static bool add_knot(struct clock_fit *fit, struct knot knot)
{
    return (fit->knots.count && knot.time <= fit->knots.items[fit->knots.count - 1].time) ||
           ARRAY_PUSH(fit->knots, knot);
}

static bool fit_all(struct clock_fit *fit, int64_t earliest)
{
    size_t last = fit->samples.count - 1;
    bool added = true;

    fit->knots.count = 0;
    fit->error = 0;
    earliest = MIN(earliest, fit->samples.items->time) - SECOND;
    added &= add_knot(fit, (struct knot){earliest, offset_on(line_around(fit, 0), earliest)});
    for (size_t i = REACH; last > 2 * (size_t)REACH && i < last + SAMPLES_PER_KNOT;
         i += SAMPLES_PER_KNOT) {
        int64_t time = fit->samples.items[MIN(i, last)].time;

        added &=
            add_knot(fit, (struct knot){time, offset_on(line_around(fit, MIN(i, last)), time)});
    }
    return added;
}

/* Bends the part that nobody has used yet toward what the newest samples say. */
static bool steer(struct clock_fit *fit, int64_t settled)
{
    struct knot here = {settled, clock_fit_correct(fit, settled) - settled};
    struct line line = line_around(fit, fit->samples.count - 1);
    int64_t there = settled + MAX(STEERING_TIME, 2 * llabs(offset_on(line, settled) - here.offset));

    while (fit->knots.count && fit->knots.items[fit->knots.count - 1].time >= settled)
        fit->knots.count--;
    return add_knot(fit, here) && add_knot(fit, (struct knot){there, offset_on(line, there)});
}

bool clock_fit_update(struct clock_fit *fit, int64_t earliest, int64_t settled)
{
    if (fit->fitted == fit->samples.count)
        return true;
    fit->fitted = fit->samples.count;
    return fit->knots.count && settled != INT64_MIN ? steer(fit, settled) : fit_all(fit, earliest);
}

void clock_fit_free(struct clock_fit *fit)
{
    free(fit->samples.items);
    free(fit->knots.items);
}

struct clock_piece clock_fit_piece(const struct clock_fit *fit, int64_t time)
{
    const struct knot *knots = fit->knots.items;
    size_t low = 0, high = fit->knots.count;

    if (!high)
        return (struct clock_piece){INT64_MIN, INT64_MAX, {time, 0}, 0};
    if (time < knots->time)
        return (struct clock_piece){INT64_MIN, knots->time, {time, knots->offset}, 0};
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        *(knots[middle].time <= time ? &low : &high) = middle;
    }
    if (high == fit->knots.count)
        return (struct clock_piece){knots[low].time, INT64_MAX, knots[low], fit->drift};
    return (struct clock_piece){knots[low].time, knots[high].time, knots[low],
                                (double)(knots[high].offset - knots[low].offset) /
                                    (double)(knots[high].time - knots[low].time)};
}
