#include "common/base/log.h"
#include "grm/cmd/command.h"

static int run(const struct options *options)
{
    struct error err;
    struct trace *trace = trace_open(options->operands[0], log_warning, &err);
    size_t before = trace ? trace->event_count : 0;
    int status = trace ? trace_collect(trace, &err) : -1;

    if (status == 0)
        log_line("%zu more events, %zu in all", trace->event_count - before, trace->event_count);
    trace_close(trace);
    return command_finish(status, &err);
}

const struct command collect_command = {
    "collect",
    "FILE",
    "Fetch the events that a job with --semi-online keeps on its hosts, into its growing trace.\n",
    "",
    1,
    run,
};
