#include "common/base/log.h"
#include "grm/cmd/recording.h"
#include "grm/cmd/traced_job.h"

#include <unistd.h>

struct run {
    char own_job[400];
    struct helper server;
    struct traced_job job;
    struct recording recording;
};

static const char *name_job(struct run *run)
{
    const char *given = getenv("GRM_JOB");
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, HOST_NAME_MAX);
    snprintf(run->own_job, sizeof run->own_job, "%s@%s", run_name(), host);
    return given && *given ? given : run->own_job;
}

/* The main monitor subscribes before anything is published. */
static int start(struct run *run, const struct options *options, struct error *err)
{
    struct main_monitor *monitor = &run->recording.monitor;
    struct ticket *ticket = &run->job.ticket;
    const char *url = options->server ? options->server : run->server.address;
    const char *listen = options->listen ? options->listen : ":0";

    ticket->job = name_job(run);
    ticket->spool = *monitor->spools.folder ? monitor->spools.folder : NULL;
    ticket->is_private = !options->server;
    monitor->is_shared = run->job.may_spread;
    if (!options->server &&
        helper_start_server(&run->server, run->job.may_spread ? listen : NULL, err) < 0)
        return EXIT_OWN_FAILURE;

    const struct site *site =
        options->server ? site_find(url, err) : site_make((struct site){.url = url}, err);
    if (!site ||
        main_monitor_open(monitor, (struct job_selection){site, .job = ticket->job}, err) < 0)
        return EXIT_OWN_FAILURE;

    int status = traced_job_start(&run->job, url, true, err);
    if (status == 0)
        log_line("server %s", url);
    return status;
}

static int run_job(const struct options *options)
{
    static struct run run; /* a courier's thread may outlast this call */
    struct error err;

    traced_job_prepare(&run.job, options);
    if (recording_open(&run.recording, options, &err) < 0) {
        log_line("%s", err.message);
        return EXIT_OWN_FAILURE;
    }

    int status = start(&run, options, &err);
    bool has_run = status == 0;
    if (has_run) { /* only now is an earlier trace overwritten */
        spools_remove_earlier(&run.recording.monitor.spools, run.job.ticket.run);
        recording_begin(&run.recording);
        status = traced_job_wait(&run.job);
        run.recording.monitor.job_is_over = true;
        recording_end(&run.recording);
    } else {
        log_line("%s", err.message);
        trace_output_abandon(&run.recording.output);
    }
    traced_job_free(&run.job);
    subscriber_free(&run.recording.monitor.subscriber);
    helper_stop(&run.server, "server");
    if (has_run)
        recording_conclude(&run.recording, !run.job.launch.told_to_stop);
    recording_free(&run.recording);
    return status;
}

const struct command run_command = {
    "run",
    "[-o FILE] [--view] [OPTION]... -- COMMAND...",
    "Run a command, and trace its MPI, PVM, OpenMP and grmtrace.h. Nothing need be rebuilt.\n\n" RECORDING_HELP
    "  --server URL        publish through this server instead of a private one\n" TRACING_HELP "\n"
    "It exits as the command did; with 127 if that is not found, and 125 if tracing cannot start.\n"
    "Example:  grm run --view -- mpirun -np 4 ./program\n",
    "s" RECORDING_LETTERS TRACING_LETTERS,
    ANY_COMMAND,
    run_job,
};
