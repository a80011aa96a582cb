#include "grm/cmd/job_row.h"

#include <unistd.h>

/* Enough to recognise a command by. */
#define MAX_COMMAND_SIZE (16 * KIB)

int job_row_open(struct job_row *row, const char *url, const char *job, char **command,
                 struct error *err)
{
    for (char **word = command; *word && row->command.size < MAX_COMMAND_SIZE; word++)
        buffer_printf(&row->command, "%s%s", word == command ? "" : " ", *word);
    gethostname(row->host, sizeof row->host - 1);
    row->values[Job_Job] = value_text(job);
    row->values[Job_Command] = value_text(buffer_text(&row->command));
    row->values[Job_Host] = value_text(row->host);
    row->values[Job_StartNs] = value_integer(clock_wall());
    if (buffer_check(&row->command, err) < 0 || job_publisher_open(&row->publisher, url, err) < 0)
        return -1;
    row->outlet = job_declare(&row->publisher, TABLE_Job, job, err);
    return row->outlet ? 0 : -1;
}

int job_row_publish(struct job_row *row, struct error *err)
{
    if (builder_add_row(&row->outlet->builder, row->values, err) < 0 ||
        publisher_seal(&row->publisher, row->outlet, COMPRESSION_NONE, err) < 0)
        return -1;
    return publisher_send(&row->publisher, err);
}

int job_row_publish_end(struct job_row *row, int exit_status, struct error *err)
{
    row->values[Job_EndNs] = value_integer(clock_wall());
    row->values[Job_ExitStatus] = value_integer(exit_status);
    return job_row_publish(row, err) < 0 ? -1 : remote_end(&row->publisher.remote, "close", err);
}

void job_row_free(struct job_row *row)
{
    publisher_free(&row->publisher);
    buffer_free(&row->command);
}
