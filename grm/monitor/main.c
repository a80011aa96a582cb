/* grm-monitor URL JOB: processes attach at descriptor 3, and standard input is the lifeline. */
#include "common/base/log.h"
#include "grm/monitor/monitor.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct rlimit descriptors;
    struct error err;

    if (argc != 3) {
        log_line("this program is for grm run to start");
        return EXIT_FAILURE;
    }
    /* Each process takes one descriptor. */
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    if (monitor_run((struct monitor_settings){argv[1], argv[2], 3, STDIN_FILENO}, &err) == 0)
        return EXIT_SUCCESS;
    log_line("%s", err.message);
    return EXIT_FAILURE;
}
