/* grm-monitor URL JOB PERIOD_MS [+INCLUDED | -EXCLUDED]...
 * Processes attach at descriptor 3, and standard input is the lifeline. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "grm/monitor/monitor.h"

#include <stdlib.h>
#include <unistd.h>

static char **patterns_marked(char mark, int count, char **words)
{
    char **patterns = calloc((size_t)count + 1, sizeof *patterns);

    for (char **next = patterns; patterns && *words; words++)
        if (**words == mark)
            *next++ = *words + 1;
    return patterns;
}

int main(int argc, char **argv)
{
    static struct function_patterns patterns;
    struct error err;
    int64_t period;

    if (argc < 4 || !number_parse(argv[3], 1, 1000, &period) ||
        !(patterns.included = patterns_marked('+', argc, argv + 4)) ||
        !(patterns.excluded = patterns_marked('-', argc, argv + 4))) {
        log_line("this program is for grm run to start");
        return EXIT_FAILURE;
    }
    unsetenv("DEBUGINFOD_URLS");   /* a download would hold up the job */
    file_allow_many_descriptors(); /* each process takes one */
    if (monitor_run((struct monitor_settings){argv[1], argv[2], 3, STDIN_FILENO, patterns,
                                              period * MILLISECOND},
                    &err) == 0)
        return EXIT_SUCCESS;
    log_line("%s", err.message);
    return EXIT_FAILURE;
}
