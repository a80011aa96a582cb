/* The side of a job that runs its command and publishes: for grm run and grm exec. */
#pragma once

#include "grm/cmd/helper.h"
#include "grm/cmd/launch.h"
#include "grm/cmd/reach.h"
#include "grm/link/courier.h"

#define TRACING_LETTERS "OixlSd"
#define TRACING_HELP \
    "  --listen[=HOST:PORT]   expect processes on other hosts, though the command names none\n" \
    "  --semi-online       keep events on their hosts until grm collect, or the job's end\n" \
    "  --hold              the same, and hold the processes during a collection\n" \
    "  --include PATTERN   never drop these functions of a program with -finstrument-functions\n" \
    "  --exclude PATTERN   never record these, unless they are included\n" \
    "  --openmp llvm|unchanged   always, or never, run GCC's OpenMP on LLVM's runtime\n"

struct traced_job {
    const struct options *options;
    bool may_spread; /* to other hosts */
    struct ticket ticket;
    struct courier *courier; /* of the rows of Job */
    struct buffer command;
    int64_t start;
    struct helper monitor;
    struct reach reach;
    struct launch launch;
    bool is_inherited[128]; /* by descriptor; all of ours are among these */
};

/* Fills a zeroed job. Call it before any thread starts. The caller then fills in the ticket's job,
 * spool and `is_private`. */
void traced_job_prepare(struct traced_job *job, const struct options *options);
/* Starts the local monitor and the command. Returns 0, or the status to exit with. With
 * `needs_server`, a server that does not answer is a failure. */
int traced_job_start(struct traced_job *job, const char *url, bool needs_server, struct error *err);
/* Waits for the command and for this host's events, and publishes the end. Returns its status.
 * Whatever befalls the tracing by now, the job runs to its end. */
int traced_job_wait(struct traced_job *job);
void traced_job_free(struct traced_job *job);
