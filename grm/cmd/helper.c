#include "grm/cmd/helper.h"

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/random.h"
#include "common/base/socket.h"
#include "common/base/spawn.h"
#include "grm/trace/arena.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { LISTENER_FD = 3 };

static int spawn(struct helper *helper, char **argv, int listener, int lifeline)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, lifeline, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, listener, LISTENER_FD);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, LISTENER_FD + 1);

    /* A scheduler's signals are meant for the job, whose last events are still to come. */
    int cause = spawn_detached(&helper->pid, argv, &actions, true);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* argv[0] is a path within the installation. Takes over `listener`. */
static int start(struct helper *helper, char **argv, int listener, struct error *err)
{
    char path[PATH_MAX];
    int ends[2], status = file_installed(path, argv[0], err);

    if (status == 0 && pipe2(ends, O_CLOEXEC) < 0)
        status = error_system(err, "cannot make a pipe");
    if (status == 0) {
        argv[0] = path;
        if ((errno = spawn(helper, argv, listener, ends[0])))
            status = error_system(err, "cannot start %s", path);
        argv[0] = NULL;
        helper->lifeline = ends[1];
        close(ends[0]);
    }
    close(listener);
    return status;
}

/* An abstract socket has no file that a kill could leave behind. Both its ends check each other's
 * user. */
static int listen_abstractly(struct helper *helper, struct error *err)
{
    char token[RANDOM_TOKEN_SIZE];

    random_token(token);
    snprintf(helper->address, sizeof helper->address, "@grm-%s", token);

    int listener = socket_listen(helper->address, SOCK_SEQPACKET);
    return listener < 0 ? error_system(err, "cannot make a socket") : listener;
}

/* libcurl 7.88 would connect to an abstract socket anew for every request. So this one has a file,
 * which is removed at once, and is reached through a descriptor that stays open. */
static int listen_namelessly(struct helper *helper, struct error *err)
{
    int folder = open(file_temporary_folder(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    char token[RANDOM_TOKEN_SIZE], path[100];

    random_token(token);
    snprintf(path, sizeof path, "/proc/self/fd/%d/grm-%s", folder, token);

    int listener = folder < 0 ? -1 : socket_listen(path, SOCK_STREAM);
    int file = listener < 0 ? -1 : open(path, O_PATH | O_CLOEXEC);
    if (file < 0) {
        error_system(err, "cannot make a socket in %s", file_temporary_folder());
        file_close(listener);
    }
    unlink(path);
    file_close(folder);
    snprintf(helper->address, sizeof helper->address, "unix:/proc/%d/fd/%d", getpid(), file);
    return file < 0 ? -1 : listener;
}

/* It keeps the newest 64 MB of events for history queries, nearly all of that on disk, so that a
 * job's length costs no memory. */
int helper_start_server(struct helper *server, const char *listen, struct error *err)
{
    char *argv[] = {"bin/rgmad",
                    "--private",
                    server->address,
                    "--history",
                    "64",
                    "--memory",
                    "2",
                    listen ? "--listen" : NULL,
                    (char *)listen,
                    NULL};
    int listener = listen_namelessly(server, err);

    return listener < 0 ? -1 : start(server, argv, listener, err);
}

int helper_start_monitor(struct helper *monitor, const struct ticket *ticket, struct error *err)
{
    struct buffer text = {0};

    ticket_write(ticket, &text);

    int listener = text.failed || setenv(TICKET_VARIABLE, buffer_text(&text), true) < 0
                       ? error_no_memory(err)
                       : listen_abstractly(monitor, err);
    int status =
        listener < 0 ? -1 : start(monitor, (char *[]){MONITOR_PROGRAM, NULL}, listener, err);
    unsetenv(TICKET_VARIABLE);
    buffer_free(&text);
    return status;
}

bool helper_stop(struct helper *helper, const char *role)
{
    int status = 0;

    if (!helper->pid)
        return true;
    close(helper->lifeline);
    kill(helper->pid, SIGCONT); /* or one that was stopped would be waited for for ever */
    waitpid(helper->pid, &status, 0);
    if (WIFSIGNALED(status))
        log_line("warning: the %s was killed (%s), so the trace may lack events", role,
                 strsignal(WTERMSIG(status)));
    helper->pid = 0;
    return status == 0;
}
