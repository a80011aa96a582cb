/* What the scan does for one SELECT: it makes a small table from a large one, of groups or of the
 * first rows in some order. A simpler SELECT on that table then gives the same answer. */
#pragma once

#include "common/compute/ranking.h"
#include "common/compute/summary.h"
#include "common/sql/clauses.h"

struct stage {
    struct frame_source result;
    struct table table; /* the result's */
    struct input input;
    struct summary summary; /* or else, if that has neither keys nor aggregates: */
    struct ranking ranking;
    struct buffer rest;
    struct buffer work; /* in words */
};

/* These fill in `table` but for its name, `rest`, and their own part. False if it cannot be done.
 */
bool stage_plan_summary(struct stage *self, const struct clauses *clauses, bool regroups);
bool stage_plan_ranking(struct stage *self, const struct clauses *clauses);
/* Has a ranking take a summary's groups unsorted, and settle ties by their keys. */
void stage_couple(struct stage *summary, struct stage *ranking);
/* Returns 1, 0 if only SQLite can give the answer, or -1. */
int stage_run(struct stage *self, struct error *err);
/* Undoes a plan, and keeps the name and the input. */
void stage_clear(struct stage *self);
