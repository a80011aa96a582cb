/* grm-monitor URL JOB: processes attach at descriptor 3, and standard input is the lifeline. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "grm/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct error err;

    if (argc != 3) {
        log_line("this program is for grm run to start");
        return EXIT_FAILURE;
    }
    file_allow_many_descriptors(); /* each process takes one */
    if (monitor_run((struct monitor_settings){argv[1], argv[2], 3, STDIN_FILENO}, &err) == 0)
        return EXIT_SUCCESS;
    log_line("%s", err.message);
    return EXIT_FAILURE;
}
