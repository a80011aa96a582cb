/* GROUP BY and its aggregates, in the scan. */
#pragma once

#include "common/compute/groups.h"
#include "common/compute/sweep.h"

enum { MAX_AGGREGATES = 64 };

enum aggregate_kind {
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_TOTAL,
    AGGREGATE_AVG,
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_COUNT_DISTINCT,
    AGGREGATE_KIND_COUNT,
};

/* Start with it zeroed. It owns the formulas. Only numbers may be summed. */
struct summary {
    struct formula *keys[MAX_GROUP_KEYS - 1], *operands[MAX_AGGREGATES];
    struct summary_aggregate {
        enum aggregate_kind kind;
        size_t operand;
    } aggregates[MAX_AGGREGATES];
    size_t key_count, operand_count, aggregate_count;
    size_t max_groups; /* with more it gives up; 0 for any */
    bool any_order;
};

/* The least or greatest timestamp is text, as it is in SQLite. */
enum value_type summary_type(const struct summary *summary, size_t aggregate);
/* Appends a row for each group, in order of the keys. `table` names the keys and then the
 * aggregates. Returns 1, 0 if only SQLite can give the answer, or -1. */
int summary_run(const struct summary *summary, const struct input *input, const struct table *table,
                frame_list *out, struct error *err);
void summary_free(struct summary *summary);
