/* The local monitor: sweeps the rings of a job's processes on this host, and publishes them. */
#pragma once

#include "grm/monitor/points.h"

struct monitor_settings {
    const char *url, *job;
    int listener; /* where processes attach */
    int lifeline; /* ends when the job's command has */
    struct function_patterns patterns;
    int64_t period; /* between sweeps, unless a filling ring or an exit wakes it */
};

/* Returns once the lifeline has ended, and the last events have been published. */
int monitor_run(struct monitor_settings settings, struct error *err);
