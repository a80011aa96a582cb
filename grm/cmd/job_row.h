/* Publishes a job's row of the table Job, at its start and at its end. */
#pragma once

#include "grm/tables/job.h"

struct job_row {
    struct publisher publisher;
    struct outlet *outlet;
    struct buffer command;
    char host[256];
    struct value values[Job_COLUMNS];
};

/* Fills a zeroed row. Free it even after a failure. Borrows `job`. */
int job_row_open(struct job_row *row, const char *url, const char *job, char **command,
                 struct error *err);
int job_row_publish(struct job_row *row, struct error *err);
/* This tells the main monitor that all the job's other rows have been published. */
int job_row_publish_end(struct job_row *row, int exit_status, struct error *err);
void job_row_free(struct job_row *row);
