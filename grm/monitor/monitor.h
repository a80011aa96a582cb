/* The local monitor: sweeps the rings of a job's processes on this host, and publishes them. */
#pragma once

#include "common/base/error.h"

struct monitor_settings {
    const char *url, *job;
    int listener; /* where processes attach */
    int lifeline; /* ends when the job's command has */
};

/* Returns once the lifeline has ended, and the last events have been published. */
int monitor_run(struct monitor_settings settings, struct error *err);
