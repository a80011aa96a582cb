/* The main monitor: an R-GMA consumer that selects one job's rows with continuous queries, and
 * appends the frames to its trace file as they come. */
#pragma once

#include "grm/merge/totals.h"
#include "grm/merge/trace_file.h"
#include "librgma/subscriber.h"

struct main_monitor {
    struct subscriber subscriber;
    struct tally tally;
    atomic_bool stop; /* another thread may set it: give up at the next failure or silence */
    bool cannot_write;
    int64_t room; /* for the caller to set: how many more bytes of events the trace may take */
    int64_t watermark;
    const char *job;
};

/* Fills a zeroed monitor, and borrows `job`. Rows published from now on will reach it. Free it even
 * after a failure.
 */
int main_monitor_open(struct main_monitor *monitor, const char *url, const char *job,
                      struct error *err);
/* Writes to a trace that has begun, until the job's last row, and then unlocks it. When the trace
 * cannot be written it logs that and reads on, so as not to hold up the job. */
int main_monitor_run(struct main_monitor *monitor, const struct trace_output *output,
                     struct error *err);
void main_monitor_free(struct main_monitor *monitor);

/* Stops all writing, and says why. */
void main_monitor_cannot_write(struct main_monitor *monitor, const char *path,
                               const struct error *why);
