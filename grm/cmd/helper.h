/* The two programs that grm run starts beside the job: its server and its local monitor.
 *
 * Each has a session of its own, out of reach of the terminal's signals, and stops when its
 * lifeline ends, as it does however grm run dies. Each is handed a socket that listens already, so
 * nobody has to wait for it to start. */
#pragma once

#include "grm/cmd/command.h"

#include <sys/types.h>

/* Start with it zeroed. */
struct helper {
    pid_t pid;
    int lifeline;
    char address[100]; /* the server's URL, or the name of the monitor's socket */
};

/* With `listen`, which is HOST:PORT, it serves HTTPS too. */
int helper_start_server(struct helper *server, const char *listen, struct error *err);
int helper_start_monitor(struct helper *monitor, const struct ticket *ticket, struct error *err);

/* Ends its lifeline, and waits for it. Logs it if a signal killed it. False unless it ended well.
 */
bool helper_stop(struct helper *helper, const char *role);
