/* What to add to one host's times to get the server's: straight pieces, fitted to the fastest round
 * trips. Start with it zeroed. */
#pragma once

#include "common/base/array.h"
#include "grm/link/uplink.h"

struct knot {
    int64_t time, offset;
};

struct clock_fit {
    ARRAY(struct clock_sample) samples; /* in order of time */
    size_t fitted;                      /* how many of them the knots take in */
    ARRAY(struct knot) knots;           /* none, if there is nothing to add */
    double drift;                       /* after the last knot */
    int64_t error; /* which the offsets are within, if the drift is steady between samples */
};

/* Takes in new samples. `earliest` is the first time that will be asked about. Offsets up to
 * `settled` have been used, and stay as they are; INT64_MIN if none has. False if memory ran out.
 */
bool clock_fit_update(struct clock_fit *fit, int64_t earliest, int64_t settled);
void clock_fit_free(struct clock_fit *fit);

/* One straight piece, which holds from `from` and before `to`. */
struct clock_piece {
    int64_t from, to;
    struct knot start;
    double slope;
};

struct clock_piece clock_fit_piece(const struct clock_fit *fit, int64_t time);

static inline int64_t clock_piece_correct(const struct clock_piece *piece, int64_t time)
{
    return time + piece->start.offset +
           (int64_t)(piece->slope * (double)(time - piece->start.time));
}

static inline int64_t clock_fit_correct(const struct clock_fit *fit, int64_t time)
{
    struct clock_piece piece = clock_fit_piece(fit, time);

    return clock_piece_correct(&piece, time);
}
