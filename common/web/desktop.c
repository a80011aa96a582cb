#include "common/web/desktop.h"

#include "common/base/file.h"

#include <fcntl.h>
#include <spawn.h>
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

/* In a session of its own, or Ctrl-C would end the browser too. */
static void open_file(char *path)
{
    posix_spawnattr_t attributes;
    sigset_t none;

    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawnp(NULL, "xdg-open", NULL, &attributes, (char *[]){"xdg-open", path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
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
        open_file(path);
    sigwait(&signals, &(int){0});
    if (fd >= 0)
        unlink(path);
    file_close(fd);
}
