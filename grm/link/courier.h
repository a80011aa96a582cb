/* Takes a monitor's rows to the server, each frame once and in order. A thread of its own does the
 * talking, so the monitor never waits for the network. What the server does not take in time goes
 * to a spool, and from there to the server once that is back. Call these from one thread. */
#pragma once

#include "grm/link/spool.h"
#include "grm/link/uplink.h"

struct courier {
    const struct ticket *ticket;
    int64_t monitor; /* its number, from which its processes' count up */
    int64_t epoch;   /* what this host's time adds to its monotonic clock */
    int bell;        /* an eventfd, which rings when what was asked after may have come */
    struct builder builders[PUBLISHED_TABLE_COUNT];
    uint64_t origin, sequences[PUBLISHED_TABLE_COUNT];
    struct buffer scratch;
    size_t fresh_bytes;   /* sealed since the last dispatch */
    struct uplink uplink; /* the thread's */
    pthread_t thread;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int64_t sealed, allowed, spooled, sent; /* counts of frames */
    frame_list queue;                       /* the newest, which are neither spooled nor sent */
    size_t queued_bytes;
    struct spool spool;
    int64_t waiting_since; /* for the server to take something */
    struct clock_sample sample;
    bool has_sample, wants_sample, wants_bell;
    bool has_tried, is_connected, is_failing, is_closing, has_closed;
    struct error failure;
};

/* Starts connecting, and returns at once. It will publish the tables from `first` to `last`. NULL
 * after a failure. Borrows the ticket. */
struct courier *courier_start(const struct ticket *ticket, enum grm_table first,
                              enum grm_table last, struct error *err);
/* Waits up to `patience` for the first attempt. After success, the uplink's site and predicate may
 * be read. */
int courier_await_contact(struct courier *courier, int64_t patience, struct error *err);

static inline int64_t courier_now(const struct courier *courier)
{
    return clock_monotonic() + courier->epoch;
}

/* Makes a frame of the rows in the table's builder, if any. Job and Monitor are filled in. */
int courier_seal(struct courier *courier, enum grm_table table, enum compression compression,
                 struct error *err);
/* Seals a row of Clock, to which it adds the host and the newest sample. */
int courier_seal_clock(struct courier *courier, struct value row[Clock_COLUMNS], struct error *err);
/* Asks for a sample soon, and waits a moment for it. */
void courier_sample_now(struct courier *courier);

/* Lets all that is sealed go to the server; or else, with `keep`, to a spool on this host. Either
 * way it must be called every so often. Returns how many frames are sealed. */
int64_t courier_dispatch(struct courier *courier, bool keep);
/* Whether the first so many frames have left the host. If not, the bell rings when more have. */
bool courier_has_delivered(struct courier *courier, int64_t count);
/* Whether so much waits in memory that no more should be made. The same goes for the bell. */
bool courier_is_full(struct courier *courier);
/* A count that grows while frames are on their way. */
int64_t courier_progress(struct courier *courier);

/* Sends what is left, for as long as the server takes it. Fails if rows are neither there nor in
 * the job's spool. The courier is gone afterwards. */
int courier_finish(struct courier *courier, struct error *err);
