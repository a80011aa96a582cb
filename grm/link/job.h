/* How the rows of one job are published, and found again. */
#pragma once

#include "common/base/clock.h"
#include "grm/tables/tables.h"
#include "librgma/publisher.h"
#include "librgma/subscriber.h"

/* How long a site's server keeps a job. */
#define JOB_RETENTION_SECONDS (24 * 60 * 60)
/* How long a job's monitors wait for an answer from it. */
#define JOB_SERVER_PATIENCE (10 * SECOND)

/* How often the command of a job shows a sign of life there; and how long a job may give none. */
#define JOB_BEAT_PERIOD (4 * SECOND)
#define JOB_SILENT_SECONDS 15

/* Every frame that a monitor makes has these two columns, which say whose it is, and count its
 * frames from 0. By them a reader drops a copy, and sees a gap. */
#define MONITOR_COLUMN "Monitor"
#define BATCH_COLUMN "Batch"

/* Appends "WHERE Job = 'NAME' AND Owner = 'SUBJECT'". A NULL `owner` is the caller, whom it asks
 * the server for, within `patience`. */
int job_append_predicate(struct buffer *out, const struct site *site, const char *job,
                         const char *owner, int64_t patience, struct error *err);

/* Fills a zeroed publisher, and declares the tables from `first` to `last`. Free it even after a
 * failure. */
int job_publisher_open(struct publisher *publisher, const struct site *site, const char *predicate,
                       enum grm_table first, enum grm_table last, struct error *err);
/* The same for a continuous consumer, which looks back so many seconds. */
int job_subscriber_open(struct subscriber *subscriber, const struct site *site,
                        const char *predicate, enum grm_table first, enum grm_table last,
                        int interval, struct error *err);
