#include "grm/cmd/recording.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/web/desktop.h"
#include "grm/analysis/words.h"

#include <sys/statvfs.h>
#include <unistd.h>

int recording_open(struct recording *recording, const struct options *options, struct error *err)
{
    const char *path = options->output ? options->output : recording->own_path;
    char *spool = recording->monitor.spools.folder, folder[PATH_MAX] = "";

    snprintf(recording->own_path, sizeof recording->own_path, "trace-%s.grm", run_name());
    recording->options = options;
    recording->monitor.output = &recording->output;
    if (trace_output_open(&recording->output, path, options->output, err) < 0)
        return -1;
    /* Other processes will look for the spool from other folders. */
    if (strcmp(path, "/dev/null") != 0 && (*path == '/' || getcwd(folder, sizeof folder)) &&
        snprintf(spool, PATH_MAX, "%s%s%s" SPOOL_SUFFIX, folder, *folder ? "/" : "", path) >=
            PATH_MAX)
        *spool = '\0';
    return 0;
}

static int check_end(const struct main_monitor *monitor, struct error *err)
{
    if (monitor->interrupted)
        return 0;
    if (roll_count_busy(&monitor->roll, INT64_MAX))
        return error_set(
            err, "a local monitor died or was cut off, and its processes were traced no further");
    return tally_check(&monitor->tally, err);
}

static void *write_trace(void *context)
{
    struct recording *recording = context;
    struct error err;

    if (main_monitor_run(&recording->monitor, &err) < 0 ||
        check_end(&recording->monitor, &err) < 0) {
        log_line("warning: the trace is incomplete: %s", err.message);
        recording->monitor.tally.is_incomplete = true;
    }
    recording->has_ended = true;
    return NULL;
}

/* The job needs room for its own files too. */
static int64_t usual_max_size(int fd)
{
    struct statvfs disk;

    return fstatvfs(fd, &disk) < 0 || !disk.f_blocks ? INT64_MAX
                                                     : (int64_t)(disk.f_bavail * disk.f_frsize / 2);
}

void recording_begin(struct recording *recording)
{
    const struct options *options = recording->options;
    struct error err;

    file_allow_many_descriptors(); /* for spools, and only now, or the command would inherit it */
    if (trace_output_begin(&recording->output, &err) < 0)
        main_monitor_cannot_write(&recording->monitor, &err);
    recording->monitor.room =
        options->max_size ? options->max_size : usual_max_size(recording->output.fd);
    if (!options->output)
        log_line("trace %s", recording->output.path);
    if (options->view &&
        (recording->prove = prove_start(recording->output.path, options->port, &err)))
        log_line("view %s", prove_url(recording->prove));
    else if (options->view)
        log_warning(err.message);
    recording->has_writer = pthread_create(&recording->writer, NULL, write_trace, recording) == 0;
}

int recording_end(struct recording *recording)
{
    if (recording->has_writer)
        pthread_join(recording->writer, NULL);
    else
        write_trace(recording);
    return recording->monitor.tally.is_incomplete || recording->monitor.cannot_write ? -1 : 0;
}

static void print_totals(const struct recording *recording)
{
    struct totals totals;
    struct error err;

    if (tally_total(&recording->monitor.tally, recording->output.path, &totals, &err) < 0) {
        log_warning(err.message);
        return;
    }
    if (!totals.processes)
        log_line(
            "no event was recorded: nothing used a shared MPI, PVM or OpenMP library, or grmtrace.h; ask grm doctor COMMAND");
    if (totals.unsampled_clocks)
        log_line("warning: the clocks of %zu hosts were never compared with the server's",
                 totals.unsampled_clocks);
    else if (totals.clock_error)
        log_line("each host's clock is corrected to within %s",
                 say_duration(totals.clock_error).text);
    log_line("%zu processes, %zu events, %zu lost, %zu unmatched", totals.processes, totals.events,
             totals.lost, totals.unmatched);
}

void recording_conclude(struct recording *recording, bool may_stay)
{
    sigset_t signals = stop_signals();

    print_totals(recording);
    if (!recording->prove || !isatty(STDERR_FILENO) || !may_stay)
        return;
    log_line("still serving %s until Ctrl-C", prove_url(recording->prove));
    sigwait(&signals, &(int){0});
}

void recording_free(struct recording *recording)
{
    prove_stop(recording->prove);
    main_monitor_free(&recording->monitor);
}
