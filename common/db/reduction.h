/* Finds the SELECTs in a statement that group or rank one table, and has the scan do that. What is
 * left is a statement on the scan's results. */
#pragma once

#include "common/db/stage.h"

enum { MAX_STAGES = 32 };

/* Start with it zeroed. */
struct reduction {
    struct catalog catalog; /* the outer one's tables, and the results */
    struct catalog *outer;
    struct stage *stages[MAX_STAGES];
    size_t stage_count;
    struct buffer rest;
    bool is_partial; /* the SELECTs were not the whole statement, whose columns may now have other
                        names */
};

/* Opens the sources that its stages need, and those that it can give a condition. Returns 1, 0 if
 * there is nothing for the scan to do, or -1. Borrows `catalog`. */
int reduction_plan(struct reduction *self, const char *sql, struct catalog *catalog,
                   struct error *err);
/* Fills in the results. Returns 1, 0 if the whole statement must go to SQLite after all, or -1. */
int reduction_run(struct reduction *self, struct error *err);
/* Leaves it zeroed. */
void reduction_free(struct reduction *self);
