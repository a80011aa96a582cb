/* Asks a job's local monitors for the events that they keep. Whoever wants those may be on another
 * host than the main monitor, and have only the trace's folder in common with it. So it leaves a
 * file in the trace's spool, which the main monitor removes once all have answered. */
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

/* These two are for whoever wants the events. */
int collector_ask(const char *spool, struct error *err);
bool collector_is_asked(const char *spool);
