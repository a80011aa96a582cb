#include "common/web/desktop.h"

#include "common/base/file.h"
#include "common/base/spawn.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

sigset_t stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signals;
}

/* Anyone can read a command line, so the address goes in a private file that leads on to it. */
void desktop_show_until_stopped(const char *url)
{
    static const char suffix[] = ".html";
    sigset_t signals = stop_signals();
    char path[PATH_MAX];
    int fd = -1;

    snprintf(path, sizeof path, "%s/rgma-XXXXXX%s", file_temporary_folder(), suffix);
    if (isatty(STDERR_FILENO) && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
        fd = mkostemps(path, sizeof suffix - 1, O_CLOEXEC);
    if (fd >= 0 && dprintf(fd, "<meta http-equiv=\"refresh\" content=\"0; %s\">\n", url) > 0)
        spawn_detached(NULL, (char *[]){"xdg-open", path, NULL}, NULL, false);
    sigwait(&signals, &(int){0});
    if (fd >= 0)
        unlink(path);
    file_close(fd);
}
