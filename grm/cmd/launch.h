/* Runs the user's command as a shell would, but instrumented. */
#pragma once

#include "grm/cmd/command.h"

#include <signal.h>

struct launch {
    pid_t pid;
    sigset_t relayed, original_mask;
    bool told_to_stop; /* by SIGTERM or SIGHUP */
};

/* Blocks the signals that will be passed on. Call it before any thread starts. */
void launch_prepare(struct launch *launch);

struct instrumentation {
    const char *monitor, *job;
    const char *ticket; /* for monitors on other hosts; may be NULL */
};

/* Returns 0, or the status to exit with. */
int launch_start(struct launch *launch, const struct options *options,
                 struct instrumentation instrumentation, struct error *err);

/* Passes on signals until the command ends. Returns its status, or 128 plus its fatal signal; or -1
 * after about `patience`. */
int launch_wait(struct launch *launch, int64_t patience);
