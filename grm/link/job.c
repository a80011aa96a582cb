#include "grm/link/job.h"

#include "common/sql/quote.h"

/* The server fills in a column that the predicate fixes, so the rows need not name their owner. */
int job_append_predicate(struct buffer *out, const struct site *site, const char *job,
                         const char *owner, int64_t patience, struct error *err)
{
    struct request request = {"RGMAService", "getSubject", .patience = patience};
    struct reply reply = {0};
    int rows = owner ? 0
               : request_send(&request, site, -1, &reply, err) < 0
                   ? -1
                   : reply_rows(&reply, 1, SIZE_MAX, err);

    buffer_append_text(out, "WHERE Job = ");
    sql_append_quoted(out, '\'', job);
    buffer_append_text(out, " AND Owner = ");
    sql_append_quoted(out, '\'', rows > 0 ? reply.cells.items[0] : owner ? owner : "");
    buffer_text(out);
    reply_free(&reply);
    return rows < 0 ? -1 : buffer_check(out, err);
}

int job_publisher_open(struct publisher *publisher, const struct site *site, const char *predicate,
                       enum grm_table first, enum grm_table last, struct error *err)
{
    struct producer_terms terms = {
        .history = true, .latest = true, .patience = JOB_SERVER_PATIENCE};

    if (publisher_open(publisher, site, terms, err) < 0)
        return -1;
    for (enum grm_table table = first; table <= last; table++)
        if (!publisher_declare(publisher, grm_table(table)->full_name, predicate,
                               JOB_RETENTION_SECONDS, JOB_RETENTION_SECONDS, err))
            return -1;
    return 0;
}

int job_subscriber_open(struct subscriber *subscriber, const struct site *site,
                        const char *predicate, enum grm_table first, enum grm_table last,
                        int interval, struct error *err)
{
    struct request creation = subscriber_creation((struct subscriber_query){
        QUERY_CONTINUOUS, .interval_seconds = interval, .patience = JOB_SERVER_PATIENCE});
    struct buffer select = {0};

    for (enum grm_table table = first; table <= last; table++) {
        buffer_clear(&select);
        buffer_printf(&select, "SELECT * FROM %s %s", grm_table(table)->full_name, predicate);
        request_add_text(&creation, "select", buffer_text(&select));
        creation.parameters.failed |= select.failed;
    }
    buffer_free(&select);

    int status = subscriber_open(subscriber, site, creation, err);
    /* If the server restarts, the monitors may be back before this is. */
    if (!interval)
        request_add_number(&subscriber->remote.creation, "timeIntervalSec", JOB_RETENTION_SECONDS);
    return status;
}
