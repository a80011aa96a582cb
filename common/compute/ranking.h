/* ORDER BY with LIMIT, in the scan. */
#pragma once

#include "common/compute/sweep.h"

enum { MAX_RANKING_TERMS = 24, MAX_RANKED_ROWS = 100000 };

/* Start with it zeroed. It owns the formulas. */
struct ranking {
    struct ranking_term {
        struct formula *formula;
        bool descends, nulls_first;
    } terms[MAX_RANKING_TERMS];
    size_t term_count, limit; /* both at least 1 */
};

/* Appends the first rows, in order; where they tie, in the source's. `table` has some of the
 * source's columns. Returns 1, 0 if only SQLite can give the answer, or -1. */
int ranking_run(const struct ranking *ranking, const struct input *input, const struct table *table,
                frame_list *out, struct error *err);
void ranking_free(struct ranking *ranking);
