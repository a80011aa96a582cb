/* A monitor's connection to its job's server. Use it from one thread at a time. */
#pragma once

#include "grm/link/job.h"
#include "grm/link/ticket.h"

/* What the server's clock was ahead of ours, at our `time`; give or take `error`. */
struct clock_sample {
    int64_t time, offset, error;
};

/* Start with it zeroed but for the first four. */
struct uplink {
    const struct ticket *ticket;
    enum grm_table first, last; /* those that it publishes */
    int64_t epoch;              /* what our time adds to the monotonic clock */
    const struct site *site;    /* NULL until it has been connected */
    struct buffer predicate;
    struct publisher publisher;
    int failures;
};

/* Tries each of the server's addresses, and longer each time that it is called. */
int uplink_connect(struct uplink *uplink, struct error *err);
/* The best of so many round trips. */
int uplink_sample(const struct uplink *uplink, int trips, struct clock_sample *sample,
                  struct error *err);
void uplink_free(struct uplink *uplink);

static inline bool ticket_is_local(const struct ticket *ticket)
{
    return ticket->urls.count && !strncmp(ticket->urls.items[0], UNIX_SCHEME, strlen(UNIX_SCHEME));
}
