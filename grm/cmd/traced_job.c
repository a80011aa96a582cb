#include "grm/cmd/traced_job.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/random.h"

#include <fcntl.h>
#include <unistd.h>

/* Enough to recognise a command by. */
#define MAX_COMMAND_SIZE (16 * KIB)
/* A grid job should not spend long on a server that is down. */
#define CONTACT_PATIENCE (2 * SECOND)

/* libcurl leaves some of its descriptors open across exec(). */
static void keep_own_descriptors(const struct traced_job *job)
{
    for (int fd = 0; fd < (int)COUNT_OF(job->is_inherited); fd++)
        if (!job->is_inherited[fd])
            fcntl(fd, F_SETFD, FD_CLOEXEC);
}

/* Each period costs a millisecond, which a job that fills all cores has to wait for. */
void traced_job_prepare(struct traced_job *job, const struct options *options)
{
    for (int fd = 0; fd < (int)COUNT_OF(job->is_inherited); fd++)
        job->is_inherited[fd] = fcntl(fd, F_GETFD) == 0;
    file_occupy_standard_descriptors(O_CLOEXEC); /* the command finds them closed, as they were */
    launch_prepare(&job->launch);
    job->options = options;
    job->may_spread = reach_is_needed(options);
    job->ticket = (struct ticket){.included = options->included,
                                  .excluded = options->excluded,
                                  .run = (int64_t)random_number(),
                                  .period = (options->view ? 50 : 180) * MILLISECOND,
                                  .delivery = options->delivery,
                                  .is_home = true};
    for (char **word = options->operands; *word && job->command.size < MAX_COMMAND_SIZE; word++)
        buffer_printf(&job->command, "%s%s", word == options->operands ? "" : " ", *word);
}

/* The row of Clock goes first, since a row of Job with its end must be this courier's last. */
static int publish(struct traced_job *job, struct value end, struct value status, struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "";
    struct value row[Job_COLUMNS] = {[Job_Command] = value_text(buffer_text(&job->command)),
                                     [Job_StartNs] = value_integer(job->start),
                                     [Job_EndNs] = end,
                                     [Job_ExitStatus] = status};

    gethostname(host, HOST_NAME_MAX);
    row[Job_Host] = value_text(host);
    if ((!ticket_is_local(&job->ticket) &&
         courier_seal_clock(job->courier, (struct value[Clock_COLUMNS]){0}, err) < 0) ||
        builder_add_row(&job->courier->builders[TABLE_Job], row, err) < 0 ||
        courier_seal(job->courier, TABLE_Job, COMPRESSION_NONE, err) < 0)
        return -1;
    return 0;
}

static int start_publishing(struct traced_job *job, const char *url, bool needs_server,
                            struct error *err)
{
    struct ticket *ticket = &job->ticket;

    if (!ARRAY_PUSH(ticket->urls, url))
        return error_no_memory(err);
    ticket->epoch = ticket_is_local(ticket) ? clock_epoch() : 0;

    const struct site *site = ticket_site(ticket, 0, err);
    if (!site || helper_start_monitor(&job->monitor, ticket, err) < 0 ||
        !(job->courier = courier_start(ticket, TABLE_Job, TABLE_Clock, err)))
        return -1;

    bool answers =
        courier_await_contact(job->courier, needs_server ? JOB_SERVER_PATIENCE : CONTACT_PATIENCE,
                              err) == 0;
    if (!answers && needs_server)
        return -1;
    if (job->may_spread)
        reach_prepare(&job->reach, ticket, site, answers, job->options->listen);
    job->start = courier_now(job->courier);
    return buffer_check(&job->reach.ticket, err);
}

int traced_job_start(struct traced_job *job, const char *url, bool needs_server, struct error *err)
{
    struct instrumentation instrumentation = {job->monitor.address, job->ticket.job, NULL};

    if (start_publishing(job, url, needs_server, err) < 0)
        return EXIT_OWN_FAILURE;
    if (job->may_spread)
        instrumentation.ticket = buffer_text(&job->reach.ticket);
    keep_own_descriptors(job);

    int status = launch_start(&job->launch, job->options, instrumentation, err);
    if (status == 0 && publish(job, value_null(), value_null(), err) < 0)
        log_warning(err->message);
    courier_dispatch(job->courier, false);
    return status;
}

/* A row of Clock is a sign of life. One that leaves a process running tells every reader that
 * events were lost, which a dead monitor cannot. */
static void report(struct traced_job *job, struct value running)
{
    struct error err;

    if (courier_seal_clock(job->courier, (struct value[Clock_COLUMNS]){[Clock_Running] = running},
                           &err) < 0)
        log_warning(err.message);
}

int traced_job_wait(struct traced_job *job)
{
    struct error err;
    int status;

    for (int64_t last_beat = clock_monotonic(); (status = launch_wait(&job->launch, SECOND)) < 0;) {
        if (!job->ticket.is_private && clock_monotonic() - last_beat >= JOB_BEAT_PERIOD) {
            report(job, value_null());
            last_beat = clock_monotonic();
        }
        courier_dispatch(job->courier, false);
    }
    if (!helper_stop(&job->monitor, "local monitor"))
        report(job, value_integer(1));
    if ((publish(job, value_integer(courier_now(job->courier)), value_integer(status), &err) |
         courier_finish(job->courier, &err)) < 0)
        log_line("warning: the job's end is not recorded: %s", err.message);
    job->courier = NULL;
    return status;
}

void traced_job_free(struct traced_job *job)
{
    helper_stop(&job->monitor, "local monitor");
    if (job->courier)
        courier_finish(job->courier, &(struct error){0});
    reach_end(&job->reach);
    buffer_free(&job->command);
}
