#include "grm/tables/job.h"

#include "common/sql/quote.h"

void job_append_predicate(struct buffer *out, const char *job)
{
    buffer_append_text(out, "WHERE Job = ");
    sql_append_quoted(out, '\'', job);
}

/* The server fills in a column that the predicate fixes, so the rows need not name their owner. */
static int append_owner(struct buffer *predicate, const struct site *site, struct error *err)
{
    struct request request = {"RGMAService", "getSubject", .patience = JOB_SERVER_PATIENCE};
    struct reply reply = {0};
    int rows = request_send(&request, site, -1, &reply, err) < 0
                   ? -1
                   : reply_rows(&reply, 1, SIZE_MAX, err);

    buffer_append_text(predicate, " AND Owner = ");
    sql_append_quoted(predicate, '\'', rows > 0 ? reply.cells.items[0] : "");
    reply_free(&reply);
    return rows < 0 ? -1 : buffer_check(predicate, err);
}

int job_publisher_open(struct publisher *publisher, const char *url, struct error *err)
{
    return publisher_open(
        publisher, url,
        (struct producer_terms){.history = true, .latest = true, .patience = JOB_SERVER_PATIENCE},
        err);
}

struct outlet *job_declare(struct publisher *publisher, enum grm_table table, const char *job,
                           struct error *err)
{
    struct buffer predicate = {0};
    struct outlet *outlet = NULL;

    job_append_predicate(&predicate, job);
    if (append_owner(&predicate, publisher->remote.site, err) == 0)
        outlet = publisher_declare(publisher, grm_table(table)->full_name, buffer_text(&predicate),
                                   JOB_RETENTION_SECONDS, JOB_RETENTION_SECONDS, err);
    buffer_free(&predicate);
    return outlet && builder_add_table(&outlet->builder, grm_table(table), false, err) == 0 ? outlet
                                                                                            : NULL;
}
