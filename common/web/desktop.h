/* Shows an address until the user has had enough. */
#pragma once

#include <signal.h>

/* SIGINT, SIGTERM and SIGHUP. Block them before any thread starts. */
sigset_t stop_signals(void);

/* Opens `url` in a browser if the user is at a terminal on a desktop, and waits for one of them. */
void desktop_show_until_stopped(const char *url);
