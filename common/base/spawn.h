/* Starts a program in a session of its own, which the terminal's Ctrl-C does not reach. */
#pragma once

#include <spawn.h>

/* It looks for argv[0] as a shell would. `pid` and `actions` may be NULL. A `deaf` program starts
 * with all signals blocked, and any other with none. Returns 0, or an errno. */
int spawn_detached(pid_t *pid, char *const *argv, const posix_spawn_file_actions_t *actions,
                   bool deaf);
