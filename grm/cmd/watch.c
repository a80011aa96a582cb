#include "common/base/log.h"
#include "common/web/desktop.h"
#include "grm/cmd/recording.h"

static int run(const struct options *options)
{
    struct job_selection selection = {.job = options->operands[0], options->owner, true};
    struct timespec pause = clock_timespec(20 * MILLISECOND);
    sigset_t signals = stop_signals();
    struct recording recording = {.monitor.is_shared = true};
    struct error err;

    sigprocmask(SIG_BLOCK, &signals, NULL);
    if (!(selection.site = options_site(options, &err)) ||
        recording_open(&recording, options, &err) < 0)
        return command_finish(-1, &err);
    if (main_monitor_open(&recording.monitor, selection, &err) < 0) {
        trace_output_abandon(&recording.output);
        recording_free(&recording);
        return command_finish(-1, &err);
    }
    log_line("watching %s until it ends, or until Ctrl-C", selection.job);
    recording_begin(&recording);
    while (recording.has_writer && !recording.has_ended)
        if (sigtimedwait(&signals, NULL, &pause) > 0)
            recording.monitor.interrupted = true;

    int status = recording_end(&recording);
    recording_conclude(&recording, !recording.monitor.interrupted);
    recording_free(&recording);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command watch_command = {
    "watch",
    "[--server URL] [-o FILE] [--view] [OPTION]... JOB",
    "Write the trace of a job that grm exec publishes: before, while or after it runs.\n\n" RECORDING_HELP
    "  --owner SUBJECT     whose job it is, if another user has shared it with you\n",
    "sw" RECORDING_LETTERS,
    1,
    run,
};
