/* grm-monitor finds its job's ticket in the environment. Processes attach at descriptor 3. Beside
 * grm, its standard input is the lifeline. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "grm/monitor/monitor.h"
#include "grm/trace/arena.h"

#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    static struct ticket ticket;
    const char *text = getenv(TICKET_VARIABLE);
    static char *copy;
    struct error err;

    if (!text || !(copy = strdup(text)) || ticket_read(&ticket, copy, &err) < 0) {
        log_line("this program is for grm run to start");
        return EXIT_FAILURE;
    }
    unsetenv("DEBUGINFOD_URLS");   /* a download would hold up the job */
    file_allow_many_descriptors(); /* each process takes one */

    int status = monitor_run(&ticket, MONITOR_LISTENER, STDIN_FILENO, &err);
    if (status < 0)
        log_line("%s", err.message);
    /* Another thread may be in a call that will not return, so no library is to clean up. */
    _exit(status < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
}
