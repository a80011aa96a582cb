#include "consumer/one_time.h"

#include "common/db/explanation.h"
#include "common/sql/select.h"
#include "consumer/aggregate.h"

struct one_time {
    struct answer answer;
    struct mediator *mediator;
    char *sql;
    struct query *query;        /* until it ends */
    struct aggregate aggregate; /* or this */
    atomic_bool cancelled;
};

static void end(struct one_time *self)
{
    query_close(self->query);
    self->query = NULL;
    aggregate_free(&self->aggregate);
    mediator_release(self->mediator);
}

static int open_whole(struct one_time *self, const char *sql, struct error *err)
{
    end(self);
    self->mediator->gives_part = self->mediator->terms.peer.asks;
    return (self->query = query_open(sql, &self->mediator->catalog, err)) ? 0 : -1;
}

static int next_frame(struct one_time *self, struct frame **frame, struct error *err)
{
    int status = self->query || self->aggregate.rest ? 1 : aggregate_gather(&self->aggregate, err);

    if (status < 0 || (status == 0 && open_whole(self, self->sql, err) < 0))
        return -1;
    return self->query ? query_next(self->query, frame, err)
                       : aggregate_next(&self->aggregate, frame, err);
}

static int read_rows(struct answer *answer, int64_t, frame_list *out, struct error *err)
{
    struct one_time *self = (struct one_time *)answer;
    struct frame *frame;
    int status = self->cancelled ? -1 : next_frame(self, &frame, err);

    if (status > 0)
        return frame_list_add(out, frame, err) < 0 ? -1 : 1;
    if (status < 0 && self->cancelled) {
        mediator_warn(self->mediator, WARNING_ABORTED);
        status = 0;
    }
    answer->ended = status == 0;
    end(self);
    return status;
}

static void interrupt(struct answer *answer)
{
    ((struct one_time *)answer)->cancelled = true;
}

static void free_answer(struct answer *answer)
{
    end((struct one_time *)answer);
    free(((struct one_time *)answer)->sql);
    free(answer);
}

/* Plans the query as if to run it, and gives the SELECT of its steps. */
static char *explain_query(struct one_time *self, const char *sql, struct error *err)
{
    struct catalog *catalog = &self->mediator->catalog;

    catalog->explanation = &(struct explanation){0};

    int status = self->mediator->terms.type == QUERY_CONTINUOUS
                     ? sql_check_row_by_row(sql, err)
                     : aggregate_start(&self->aggregate, self->mediator, sql, err);
    if (status == 0 && (status = open_whole(self, sql, err)) == 0)
        query_explain(self->query);
    end(self);
    return explanation_end(catalog, status, err);
}

struct answer *one_time_open(struct mediator *mediator, const char *sql, struct error *err)
{
    struct one_time *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct one_time){{read_rows, interrupt, free_answer, false}, .mediator = mediator};
    mediator->catalog.cancelled = &self->cancelled;

    const char *explained = sql_explained(sql);
    if (explained && sql_explained(explained))
        error_set(err, "only a SELECT can be explained");
    else if (explained)
        self->sql = explain_query(self, explained, err);
    else if (!(self->sql = strdup(sql)))
        error_no_memory(err);

    int status = self->sql ? aggregate_start(&self->aggregate, mediator, self->sql, err) : -1;
    if (status > 0 || (status == 0 && open_whole(self, self->sql, err) == 0 &&
                       mediator_describe(mediator, self->query, err) == 0))
        return &self->answer;
    free_answer(&self->answer);
    return NULL;
}
