/* Starting threads and programs. */
#pragma once

#include "common/base/error.h"

#include <pthread.h>
#include <spawn.h>

int spawn_thread(pthread_t *thread, void *run(void *context), void *context, struct error *err);

/* In a session of its own, which the terminal's Ctrl-C does not reach. It looks for argv[0] as a
 * shell would. `pid` and `actions` may be NULL. A `deaf` program starts with all signals blocked,
 * and any other with none. Returns 0, or an errno. */
int spawn_detached(pid_t *pid, char *const *argv, const posix_spawn_file_actions_t *actions,
                   bool deaf);
