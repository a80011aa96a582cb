/* Whether the recorder may use the CPU's counter. Header only, so that grm doctor can ask too. */
#pragma once

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The counter is steady, and the same on all cores, only if the kernel relies on it too. */
static inline bool counter_is_trusted(void)
{
    const char *wanted = getenv("GRM_CLOCK");
    char source[32] = "";
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    bool trusted = read(fd, source, sizeof source - 1) > 0 &&
                   (!strcmp(source, "tsc\n") || !strcmp(source, "arch_sys_counter\n"));

    close(fd);
    return trusted && !(wanted && !strcmp(wanted, "monotonic"));
}
