/* The local monitor: sweeps the rings of a job's processes on this host, and publishes them. */
#pragma once

#include "grm/link/ticket.h"

/* Processes attach at `listener`. At home it returns once `lifeline` has ended, and elsewhere once
 * no process is left; either way after the last events have left the host. */
int monitor_run(const struct ticket *ticket, int listener, int lifeline, struct error *err);
