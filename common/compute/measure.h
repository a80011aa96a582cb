/* What the aggregates need to know of one operand, for each group. Use a measure from one thread at
 * a time. */
#pragma once

#include "common/compute/selection.h"

/* Sums do not depend on how the cores shared the rows: one of integers is exact, and one of reals
 * carries its rounding errors along. */
union sum {
    __int128 integer;
    struct {
        double high, low;
    };
};

enum { NEEDS_SUM = 1, NEEDS_MIN = 2, NEEDS_MAX = 4 };

/* Start with it zeroed but for the first two. For text it counts only the NULLs. */
struct measure {
    enum value_type type;
    unsigned needs;
    ARRAY(int64_t) nulls, mins, maxes;
    ARRAY(union sum) sums;
    double rise, fall; /* how far a running sum of integers can have gone either way */
};

/* Which group each chosen row is in. */
struct membership {
    const uint32_t *groups; /* one for each row; or for each run, if there are `ends` */
    const uint32_t *ends;
    size_t count; /* of rows, or of runs */
};

/* Rows in long runs are worked on with vector instructions. Takes a room. */
bool membership_find_runs(struct membership *membership, struct selection *rows);
void membership_count(struct membership membership, int64_t *counts);

bool measure_reserve(struct measure *self, size_t groups);
/* `values` must be filled, unless they are only counted and cannot be NULL. */
bool measure_add(struct measure *self, struct selection *rows, struct membership membership,
                 const struct values *values);
/* Adds `count` groups of `other` from `first` on, which are those `groups` here. */
void measure_merge(struct measure *self, const uint32_t *groups, const struct measure *other,
                   size_t first, size_t count);
double measure_total(const struct measure *self, size_t group);
void measure_free(struct measure *self);
