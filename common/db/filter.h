/* A continuous query: a SELECT on one table that judges each row alone, as frames arrive.
 * Use a filter from one thread at a time. */
#pragma once

#include "common/db/query.h"

struct filter;

/* Borrows `catalog`, but opens none of its sources. */
struct filter *filter_open(const char *sql, struct catalog *catalog, struct error *err);
void filter_close(struct filter *filter); /* accepts NULL */

const struct table *filter_table(const struct filter *filter);
/* A condition that every row of the result meets; NULL if none is known. */
const struct condition *filter_condition(const struct filter *filter);
/* Only to ask about its columns. */
struct query *filter_query(struct filter *filter);

/* Appends the result for the rows of `frame` to `out`. Its frames name the table, by which a
 * consumer of several tells them apart. */
int filter_frame(struct filter *filter, struct frame *frame, frame_list *out, struct error *err);
