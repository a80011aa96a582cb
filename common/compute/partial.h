/* One thread's share of a summary: its groups, and what it knows of each. */
#pragma once

#include "common/base/tab.h"
#include "common/compute/measure.h"
#include "common/compute/summary.h"

struct partial_operand {
    struct measure measure;
    /* For counting distinct values, and for the extremes of text: each group's keys with each of
     * its values. The rest is made from those by partial_settle(). */
    struct groups *pairs;
    struct settled {
        int64_t distinct;
        const char *min, *max;
    } *settled;
};

struct partial {
    const struct summary *summary;
    struct tab tab;
    struct groups groups;
    ARRAY(int64_t) rows;
    struct partial_operand operands[];
};

/* The calls that take a selection report their failures in that. */
struct partial *partial_create(const struct summary *summary, const struct tab *query);
bool partial_add(struct partial *self, struct selection *rows);
bool partial_merge(struct partial *self, struct partial *other, struct selection *scratch);
/* Call it once, before partial_value(). */
bool partial_settle(struct partial *self, struct selection *scratch);
/* False for a sum that SQLite might find to overflow. */
bool partial_value(const struct partial *self, size_t group, struct summary_aggregate aggregate,
                   struct value *value);
void partial_free(struct partial *self); /* accepts NULL */
