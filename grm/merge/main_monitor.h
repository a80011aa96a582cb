/* The main monitor: an R-GMA consumer that selects one job's rows with continuous queries, and
 * appends the frames to its trace file as they come. It takes in the trace's spool too. */
#pragma once

#include "grm/merge/collector.h"
#include "grm/merge/spools.h"
#include "grm/merge/totals.h"
#include "grm/merge/trace_file.h"

struct main_monitor {
    /* For the caller to set. */
    const struct trace_output *output;
    int64_t room;   /* how many more bytes of events the trace may take */
    bool is_shared; /* other hosts may be reading the trace */
    atomic_bool
        job_is_over; /* any thread may set these two. With this it ends at the next silence, */
    atomic_bool interrupted; /* and with this at once */

    const char *job;
    struct buffer predicate;
    struct subscriber subscriber;
    struct spools spools;
    struct ledger ledger;
    struct roll roll;
    struct collector collector;
    struct tally tally;
    frame_list last_frames; /* a reader takes a row of Job with its end for the end of the trace */
    size_t commands;        /* that have begun; a job may have several */
    int64_t watermark;
    uint64_t digest; /* of the frames that it has written */
    bool cannot_write;
    bool warns_of_silence;
    int64_t last_news; /* when a frame last came; 0 before the first, and once that has been said */
};

struct job_selection {
    const struct site *site;
    const char *job;
    const char *owner; /* NULL for the caller */
    bool from_start;   /* else only what is published from now on */
};

/* Fills a zeroed monitor, and borrows the selection's texts. Free it even after a failure. */
int main_monitor_open(struct main_monitor *monitor, struct job_selection selection,
                      struct error *err);
/* Writes to a trace that has begun, until the job's last row, and then unlocks it. When the trace
 * cannot be written it logs that and reads on, so as not to hold up the job. */
int main_monitor_run(struct main_monitor *monitor, struct error *err);
void main_monitor_free(struct main_monitor *monitor);

/* Stops all writing, and says why. */
void main_monitor_cannot_write(struct main_monitor *monitor, const struct error *why);
