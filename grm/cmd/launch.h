/* Runs the user's command as a shell would, but instrumented. */
#pragma once

#include "grm/cmd/command.h"

#include <signal.h>
#include <stdbool.h>

struct launch {
    pid_t pid;
    sigset_t relayed, original_mask;
    bool told_to_stop; /* by SIGTERM or SIGHUP */
};

/* Blocks the signals that will be passed on. Call it before any thread starts. */
void launch_prepare(struct launch *launch);

/* Returns 0, or the status to exit with. */
int launch_start(struct launch *launch, const struct options *options, const char *monitor,
                 const char *job, struct error *err);

/* Passes on signals until the command ends. Returns its status, or 128 plus its fatal signal. */
int launch_wait(struct launch *launch);
