#include "common/base/spawn.h"

#include <signal.h>
#include <unistd.h>

int spawn_thread(pthread_t *thread, void *run(void *context), void *context, struct error *err)
{
    errno = pthread_create(thread, NULL, run, context);
    return errno ? error_system(err, "cannot start a thread") : 0;
}

int spawn_detached(pid_t *pid, char *const *argv, const posix_spawn_file_actions_t *actions,
                   bool deaf)
{
    posix_spawnattr_t attributes;
    sigset_t blocked;

    (deaf ? sigfillset : sigemptyset)(&blocked);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

    int cause = posix_spawnp(pid, argv[0], actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}
