/* Which process has a rank, and which ranks a communicator has. */
#pragma once

#include "grm/merge/trace.h"

typedef ARRAY(int64_t) rank_list;

struct members {
    struct map processes, comms;
};

/* Fills a zeroed one. Free it even after a failure. */
int members_read(struct members *members, struct trace *trace, struct error *err);
void members_free(struct members *members);

/* NULL for a rank that is not traced. */
const struct trace_process *members_process(const struct members *members, int64_t world,
                                            int64_t rank);
/* World ranks, of both sides of an inter-communicator; NULL if the trace does not say. */
const rank_list *members_of(const struct members *members, int64_t world, int64_t comm);
