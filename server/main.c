#include "common/base/file.h"
#include "common/base/log.h"
#include "common/db/meter.h"
#include "common/web/desktop.h"
#include "server/data_folder.h"
#include "server/server.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE_LISTENER = 3, SWEEP_PERIOD_MS = 500 };

/* Call before any thread starts, so that all of them inherit the mask. */
static int catch_signals(void)
{
    sigset_t signals = stop_signals();

    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* Waits for up to a sweep's period. */
static bool must_stop(struct server *server, struct pollfd *stop)
{
    struct signalfd_siginfo signal;

    if (poll(stop, 1, SWEEP_PERIOD_MS) <= 0)
        return server_is_idle(server, clock_monotonic());
    if (server->services.settings->private_url || read(stop->fd, &signal, sizeof signal) < 0 ||
        signal.ssi_signo != SIGHUP)
        return true;
    server_reload(server);
    return false;
}

static int serve(const struct server_settings *settings, struct server_place place,
                 struct error *err)
{
    struct pollfd stop = {settings->private_url ? STDIN_FILENO : catch_signals(), POLLIN, 0};
    struct server server = {0};
    int status = server_start(&server, settings, place, err);

    if (status == 0 && !settings->private_url)
        log_news("listening on %s%s%s", place.url, settings->listens ? " and " : "",
                 server.https_url);
    while (status == 0 && !must_stop(&server, &stop))
        server_sweep(&server, clock_monotonic());
    server_stop(&server);
    return status;
}

static int serve_folder(const struct server_settings *settings, struct error *err)
{
    struct data_folder folder;
    int listener = data_folder_open(&folder, settings->data, settings->is_users_own, err);

    if (listener < 0)
        return -1;

    int status =
        serve(settings,
              (struct server_place){listener, folder.url, folder.path, folder.database_path}, err);
    data_folder_close(&folder);
    return status;
}

int main(int argc, char **argv)
{
    struct server_settings settings = server_settings_read(argc, argv);
    struct server_place private = {PRIVATE_LISTENER, settings.private_url, file_temporary_folder(),
                                   NULL};
    struct error err;

    log_suit_journal();
    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    file_allow_many_descriptors();

    int status = meter_install(&err) < 0 ? -1
                 : settings.private_url  ? serve(&settings, private, &err)
                                         : serve_folder(&settings, &err);
    if (status < 0)
        log_failure("%s", err.message);
    /* A call to another server may be under way, so no library is to clean up. */
    if (settings.postgres)
        _exit(status < 0);
    return status < 0;
}
