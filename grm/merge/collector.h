/* Asks a job's local monitors for the events that they keep, when there is a request for that. */
#pragma once

#include "grm/link/job.h"
#include "grm/merge/roll.h"

/* Start with it zeroed but for the first four, which it borrows. */
struct collector {
    const struct site *site;
    const char *job, *predicate, *spool;
    struct publisher publisher;
    int64_t number; /* of the collection under way, or 0 */
    int64_t next_request, give_up_at;
};

/* The main monitor calls it every so often. `has_news` if frames have come since the last call. */
void collector_tend(struct collector *self, const struct roll *roll, bool has_news);
void collector_free(struct collector *collector);
