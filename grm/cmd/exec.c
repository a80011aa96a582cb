#include "common/base/log.h"
#include "grm/cmd/traced_job.h"

#include <unistd.h>

/* After a kill, monitors on other hosts still need their token for a moment. */
#define LAST_DELIVERIES SECOND

static void name_spool(char spool[PATH_MAX], const char *job)
{
    size_t size = getcwd(spool, PATH_MAX - NAME_MAX - 2) ? strlen(spool) : 0;

    snprintf(spool + size, PATH_MAX - size, "%s%.200s" SPOOL_SUFFIX, size ? "/" : "", job);
    for (char *slash = spool + size + !!size; (slash = strchr(slash, '/'));)
        *slash = '_';
}

static int run(const struct options *options)
{
    static struct traced_job job; /* a courier's thread may outlast this call */
    static char spool[PATH_MAX];
    struct error err;

    traced_job_prepare(&job, options);
    job.ticket.job = options->job ? options->job : getenv("GRM_JOB");
    if (!job.ticket.job || !*job.ticket.job) {
        log_line("the job needs a name: give --job NAME, or set GRM_JOB");
        return EXIT_OWN_FAILURE;
    }
    name_spool(spool, job.ticket.job);
    job.ticket.spool = spool;

    const struct site *site = options_site(options, &err);
    int status = site ? traced_job_start(&job, site->url, false, &err) : EXIT_OWN_FAILURE;
    if (status)
        log_line("%s", err.message);
    else if ((status = traced_job_wait(&job)) && job.reach.token_id)
        clock_sleep(LAST_DELIVERIES);
    traced_job_free(&job);
    if (access(spool, F_OK) == 0)
        log_line("some events did not reach the server; they are in %s, which is read like a trace",
                 spool);
    return status;
}

const struct command exec_command = {
    "exec",
    "[--server URL] --job NAME [OPTION]... -- COMMAND...",
    "Run a command, and only publish its events: for a job that a grid or a batch system starts.\n\n"
    "  --job NAME          by which grm watch finds it (default: $GRM_JOB)\n" TRACING_HELP
    "\nWhat cannot reach the server is kept in NAME.spool/. It exits as grm run does.\n",
    "sj" TRACING_LETTERS,
    ANY_COMMAND,
    run,
};
