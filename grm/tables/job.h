/* How the rows of one job are published, and found again. */
#pragma once

#include "common/base/clock.h"
#include "grm/tables/tables.h"
#include "librgma/publisher.h"

/* How long a site's server keeps a job. */
#define JOB_RETENTION_SECONDS (24 * 60 * 60)
/* How long a job's monitors wait for an answer from it. */
#define JOB_SERVER_PATIENCE (10 * SECOND)

/* Appends "WHERE Job = 'NAME'". */
void job_append_predicate(struct buffer *out, const char *job);

/* Fills a zeroed publisher. Free it even after a failure. */
int job_publisher_open(struct publisher *publisher, const char *url, struct error *err);
/* Declares the table for this job's rows, and gives the outlet its columns. */
struct outlet *job_declare(struct publisher *publisher, enum grm_table table, const char *job,
                           struct error *err);
