/* Starts the job's local monitor on a host that has none. */
#pragma once

/* Notes what a monitor would need of the environment, which the program may change later. */
void monitor_read_environment(void);
/* Whether it is worth connecting again: this process has started one, or another is doing so. */
bool monitor_start(const char *name);
