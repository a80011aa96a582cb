/* One pass over a source on all cores. Only the caller's thread uses the source and the catalog. */
#pragma once

#include "common/compute/formula.h"
#include "common/table/source.h"

enum { MAX_SWEEPERS = 16 };

/* The rows that a SELECT reads. */
struct input {
    struct catalog *catalog;
    struct source *source;
    struct criteria where;
};

/* What a frame is known by during a sweep. */
struct swept_frame {
    struct frame *frame;
    size_t number; /* in the source's order */
    int64_t promise;
};

/* Implementations put this first. */
struct sweep {
    /* Takes the chosen rows of a frame, or none of them. `sweeper` is below MAX_SWEEPERS, and no
     * two calls at once have the same. */
    bool (*take)(struct sweep *sweep, size_t sweeper, struct selection *rows, size_t number);
    /* These two may be NULL. Frames that promise more tend to come first, and one that is not
     * wanted then is not looked at. */
    int64_t (*promise)(struct sweep *sweep, const struct frame *frame);
    bool (*wants)(struct sweep *sweep, size_t sweeper, int64_t promise);
};

/* Returns 1, 0 if a selection gave up, or -1. */
int sweep_run(struct sweep *sweep, const struct input *input, struct error *err);
/* The outcome of a failed selection, as sweep_run() would give it. */
int sweep_outcome(const struct selection *failed, struct error *err);
