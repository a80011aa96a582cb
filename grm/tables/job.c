#include "grm/tables/job.h"

#include "common/sql/quote.h"

void job_append_predicate(struct buffer *out, const char *job)
{
    buffer_append_text(out, "WHERE Job = ");
    sql_append_quoted(out, '\'', job);
}

struct outlet *job_declare(struct publisher *publisher, enum grm_table table, const char *job,
                           struct error *err)
{
    struct buffer predicate = {0};
    struct outlet *outlet = NULL;

    job_append_predicate(&predicate, job);
    if (buffer_check(&predicate, err) == 0)
        outlet = publisher_declare(publisher, grm_table(table)->full_name, buffer_text(&predicate),
                                   JOB_RETENTION_SECONDS, JOB_RETENTION_SECONDS, err);
    buffer_free(&predicate);
    return outlet && builder_add_table(&outlet->builder, grm_table(table), false, err) == 0 ? outlet
                                                                                            : NULL;
}
