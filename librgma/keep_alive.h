/* A thread that shows a sign of life for each resource whose client is quiet, so that the server
 * does not close it while the program runs. It exists only while there are resources. */
#pragma once

#include "librgma/remote.h"

/* Fails if the thread cannot be started. Remove the remote even then. */
int keep_alive_add(struct remote *remote, struct error *err);
/* Waits for a sign of life that is under way. Accepts a remote that was never added. */
void keep_alive_remove(struct remote *remote);
/* Starts the thread again in a forked child that goes on using its parent's resources. */
void keep_alive_resume(void);
