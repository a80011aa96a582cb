#include "librgma/own_server.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/protocol.h"
#include "librgma/request.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDLE_SECONDS "600"
#define TRUSTED_FOR (60 * SECOND)

/* A start fails while another server has the folder's lock, because it is coming or going. */
enum { MAX_STARTS = 8 };

/* The folder has a link to the socket, which is in the runtime folder of whoever started it. */
static bool answers(const char *folder)
{
    char link[PATH_MAX + 20], url[PATH_MAX + 20] = UNIX_SCHEME;
    struct reply reply = {0};

    snprintf(link, sizeof link, "%s/" SOCKET_NAME, folder);

    bool answered = realpath(link, url + strlen(url)) && setenv("RGMA_URL", url, 1) == 0 &&
                    request_send_once(&(struct request){"RGMAService", .operation = "getVersion"},
                                      &reply, &(struct error){0}) == 0;
    reply_free(&reply);
    return answered;
}

static int spawn(const char *log, pid_t *pid, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char path[PATH_MAX];

    if (file_installed(path, "bin/rgmad", err) < 0)
        return -1;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_APPEND,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    errno = posix_spawn(pid, path, &actions, &attributes,
                        (char *[]){path, "--idle-exit", IDLE_SECONDS, NULL}, environ);

    int status = errno ? error_system(err, "cannot start %s", path) : 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return status;
}

int own_server_reach(struct error *err)
{
    static int64_t trusted_until;
    char folder[PATH_MAX], log[PATH_MAX + 20];
    pid_t pid = 0;

    if (clock_monotonic() < trusted_until)
        return 0;
    if (file_own_data_folder(folder, err) < 0)
        return -1;
    snprintf(log, sizeof log, "%s/rgmad.log", folder);
    for (int starts = 0; !answers(folder); clock_sleep(MILLISECOND << starts)) {
        if (pid && waitpid(pid, NULL, WNOHANG) == 0)
            continue;
        if (starts++ == MAX_STARTS)
            return error_temporary(err, "your server does not start; %s says why", log);
        if (spawn(log, &pid, err) < 0)
            return -1;
    }
    trusted_until = clock_monotonic() + TRUSTED_FOR;
    return 0;
}
