/* A history query that aggregates one table of several servers. Each works out its own groups, so
 * the bytes that move grow with those and not with the rows. */
#pragma once

#include "consumer/fetch.h"

struct aggregate {
    struct catalog catalog; /* of the parts */
    struct mediator *mediator;
    const struct relation *relation;
    struct buffer part_text, rest_text;
    struct query *own_part, *rest;
    struct fetches fetches;
    struct table table;
    struct frame_source parts;
};

/* Fills a zeroed one. Returns 1 once the parts have begun, 0 if the query must be run whole, or -1.
 * Free it in any case. */
int aggregate_start(struct aggregate *self, struct mediator *mediator, const char *sql,
                    struct error *err);
/* Waits for the parts. Returns 1, 0 if the query must be run whole after all, or -1. */
int aggregate_gather(struct aggregate *self, struct error *err);
/* Then as query_next(). */
int aggregate_next(struct aggregate *self, struct frame **frame, struct error *err);
/* Leaves it zeroed. */
void aggregate_free(struct aggregate *self);
