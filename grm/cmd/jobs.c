/* grm jobs, and grm share. */
#include "grm/cmd/command.h"
#include "grm/link/job.h"
#include "librgma/print.h"

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)
#define SILENT_SECONDS TEXT_OF(JOB_SILENT_SECONDS)

/* The registry names the producers of Job, and their rules leave the caller's and the shared. */
static const char *const jobs_sql =
    "WITH news AS (SELECT Job, Owner FROM (SELECT Job, Owner, RgmaTimestamp FROM grm.Clock "
    "UNION ALL SELECT Job, Owner, RgmaTimestamp FROM grm.Job) "
    "WHERE unixepoch() - unixepoch(RgmaTimestamp) <= " SILENT_SECONDS ") "
    "SELECT Job, CASE WHEN EndNs IS NOT NULL THEN 'exited with ' || ExitStatus "
    "WHEN (Job, Owner) IN news THEN 'running' ELSE 'unknown' END AS Status, "
    "datetime(StartNs / 1000000000, 'unixepoch') AS \"Start (UTC)\", Host, Command, Owner "
    "FROM grm.Job ORDER BY StartNs";

static int list(const struct options *options)
{
    struct printer printer = {.format = options->format ? options->format : &grid_format,
                              .out = stdout};
    struct subscriber subscriber = {0};
    struct error err;
    const struct site *site = options_site(options, &err);
    bool failed = !site ||
                  subscriber_open(&subscriber, site,
                                  subscriber_creation((struct subscriber_query){
                                      QUERY_LATEST, &jobs_sql, .select_count = 1}),
                                  &err) < 0 ||
                  subscriber_print(&subscriber, &printer, &err) < 0;

    subscriber_free(&subscriber);
    return command_finish(-failed, &err);
}

static int share(const struct options *options)
{
    struct request request = {"RGMAService",
                              .operation = options->revoke ? "revokeGrant" : "grant"};
    struct reply reply = {0};
    struct error err;
    const struct site *site = options_site(options, &err);

    request_add_text(&request, "name", options->operands[0]);
    request_add_text(&request, "subject", options->operands[1]);

    int status = site ? request_send(&request, site, -1, &reply, &err) : -1;
    request_free(&request);
    reply_free(&reply);
    return command_finish(status, &err);
}

const struct command jobs_command = {
    "jobs",
    "[--server URL] [--format grid|csv|json]",
    "List your jobs of the last 24 hours, and those that others have shared with you.\n",
    "sf",
    0,
    list,
};

const struct command share_command = {
    "share",
    "[--server URL] [--revoke] JOB SUBJECT",
    "Let another user watch and query your jobs of that name, or no longer.\n\n"
    "SUBJECT is as in 'CN=Second User,O=Test' or unix:NAME@HOST. They then give grm watch --owner,\n"
    "with the Owner that grm jobs shows.\n",
    "sr",
    2,
    share,
};
