#include "common/base/log.h"
#include "common/web/desktop.h"
#include "grm/cmd/command.h"
#include "grm/cmd/helper.h"
#include "grm/cmd/job_row.h"
#include "grm/cmd/launch.h"
#include "grm/merge/main_monitor.h"
#include "grm/prove/prove.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct run {
    const struct options *options;
    const char *url, *job;
    char own_job[300], own_path[64];
    struct trace_output output;
    struct helper server, local_monitor;
    struct main_monitor main_monitor;
    struct job_row job_row;
    struct launch launch;
    struct prove *prove;
};

static void choose_names(struct run *run)
{
    char date[32], host[200] = "";
    struct tm parts;

    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &parts));
    gethostname(host, sizeof host - 1);
    snprintf(run->own_path, sizeof run->own_path, "trace-%s-%d.grm", date, getpid());
    snprintf(run->own_job, sizeof run->own_job, "%s-%d@%s", date, getpid(), host);
    run->job = getenv("GRM_JOB");
    if (!run->job || !*run->job)
        run->job = run->own_job;
}

/* Or one of our files would take the place of a closed standard descriptor, and get our messages.
 * The command finds it closed, as it was. */
static void occupy_standard_descriptors(void)
{
    int fd;

    while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close(fd);
}

/* The main monitor subscribes before anything is published. */
static int start_services(struct run *run, struct error *err)
{
    run->url = run->options->server ? run->options->server : run->server.address;
    if (!run->options->server && helper_start_server(&run->server, err) < 0)
        return -1;
    if (main_monitor_open(&run->main_monitor, run->url, run->job, err) < 0 ||
        helper_start_monitor(&run->local_monitor, run->url, run->job, run->options, err) < 0 ||
        job_row_open(&run->job_row, run->url, run->job, run->options->operands, err) < 0)
        return -1;
    return job_row_publish(&run->job_row, err);
}

static void *write_trace(void *context)
{
    struct run *run = context;
    struct error err;

    if (main_monitor_run(&run->main_monitor, &run->output, &err) < 0)
        log_line("warning: the trace is incomplete: %s", err.message);
    return NULL;
}

/* The job needs room for its own files too. */
static int64_t usual_max_size(int fd)
{
    struct statvfs disk;

    return fstatvfs(fd, &disk) < 0 || !disk.f_blocks ? INT64_MAX
                                                     : (int64_t)(disk.f_bavail * disk.f_frsize / 2);
}

/* Only now that the command runs is an earlier trace overwritten. */
static void begin_output(struct run *run)
{
    struct error err;

    log_line("server %s", run->url);
    if (trace_output_begin(&run->output, &err) < 0)
        main_monitor_cannot_write(&run->main_monitor, run->output.path, &err);
    run->main_monitor.room =
        run->options->max_size ? run->options->max_size : usual_max_size(run->output.fd);
    if (!run->options->output)
        log_line("trace %s", run->output.path);
    if (!run->options->view)
        return;
    if ((run->prove = prove_start(run->output.path, run->options->port, &err)))
        log_line("view %s", prove_url(run->prove));
    else
        log_warning(err.message);
}

/* Whatever befalls the tracing from here on, the job runs to its end and keeps its status. */
static int follow_job(struct run *run)
{
    struct error err;
    pthread_t writer;

    begin_output(run);

    bool threaded = pthread_create(&writer, NULL, write_trace, run) == 0;
    int status = launch_wait(&run->launch);
    helper_stop(&run->local_monitor, "local monitor");
    if (job_row_publish_end(&run->job_row, status, &err) < 0)
        run->main_monitor.stop = true;
    if (threaded)
        pthread_join(writer, NULL);
    else
        write_trace(run);
    return status;
}

static void print_totals(struct run *run)
{
    struct totals totals;
    struct error err;

    if (tally_total(&run->main_monitor.tally, run->output.path, &totals, &err) < 0) {
        log_warning(err.message);
        return;
    }
    if (!totals.processes)
        log_line("no event was recorded: nothing on this host used a shared MPI, PVM or OpenMP "
                 "library, or grmtrace.h; ask grm doctor COMMAND");
    log_line("%zu processes, %zu events, %zu lost, %zu unmatched", totals.processes, totals.events,
             totals.lost, totals.unmatched);
}

static void keep_viewing(const struct run *run)
{
    sigset_t signals = stop_signals();

    if (!run->prove || !isatty(STDERR_FILENO) || run->launch.told_to_stop)
        return;
    log_line("still serving %s until Ctrl-C", prove_url(run->prove));
    sigwait(&signals, &(int){0});
}

static void stop_services(struct run *run)
{
    helper_stop(&run->local_monitor, "local monitor");
    job_row_free(&run->job_row);
    subscriber_free(&run->main_monitor.subscriber);
    helper_stop(&run->server, "server");
}

static int run_job(const struct options *options)
{
    struct run run = {.options = options};
    struct error err;

    occupy_standard_descriptors();
    choose_names(&run);
    launch_prepare(&run.launch);
    if (trace_output_open(&run.output, options->output ? options->output : run.own_path,
                          options->output, &err) < 0) {
        log_line("%s", err.message);
        return EXIT_OWN_FAILURE;
    }

    int status = start_services(&run, &err) < 0
                     ? EXIT_OWN_FAILURE
                     : launch_start(&run.launch, options, run.local_monitor.address, run.job, &err);
    if (status) {
        log_line("%s", err.message);
        trace_output_abandon(&run.output);
        stop_services(&run);
    } else {
        status = follow_job(&run);
        stop_services(&run);
        print_totals(&run);
        keep_viewing(&run);
    }
    prove_stop(run.prove);
    main_monitor_free(&run.main_monitor);
    return status;
}

const struct command run_command = {
    "run",
    "[-o FILE] [--view] [OPTION]... -- COMMAND...",
    "Run a command, and trace its MPI, PVM, OpenMP and grmtrace.h. Nothing need be rebuilt.\n\n"
    "  -o FILE             the trace, which is overwritten (default: a new trace-DATE-PID.grm)\n"
    "  --view              draw the job in a browser as it runs; at a terminal, go on until "
    "Ctrl-C\n"
    "  --port PORT         the port for --view (default: any free one)\n"
    "  --server URL        publish through this server instead of a private one\n"
    "  --max-size SIZE     stop the trace there, as at 2G (default: half of the disk's free "
    "space)\n"
    "  --include PATTERN   never drop these functions of a program with -finstrument-functions\n"
    "  --exclude PATTERN   never record these, unless they are included\n"
    "  --openmp llvm|unchanged   always, or never, run GCC's OpenMP on LLVM's runtime\n\n"
    "It exits as the command did; with 127 if that is not found, and 125 if tracing cannot start.\n"
    "Example:  grm run --view -- mpirun -np 4 ./program\n",
    "ovpsmOix",
    ANY_COMMAND,
    run_job,
};
