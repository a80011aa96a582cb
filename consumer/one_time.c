#include "consumer/one_time.h"

struct one_time {
    struct answer answer;
    struct mediator *mediator;
    struct query *query; /* until it ends */
    atomic_bool cancelled;
};

static void end(struct one_time *self)
{
    query_close(self->query);
    self->query = NULL;
    mediator_release(self->mediator);
}

static int read_rows(struct answer *answer, int64_t deadline, frame_list *out, struct error *err)
{
    struct one_time *self = (struct one_time *)answer;
    struct frame *frame;
    int status = self->cancelled ? -1 : query_next(self->query, &frame, err);

    (void)deadline;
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
    free(answer);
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
    if ((self->query = query_open(sql, &mediator->catalog, err)) &&
        mediator_describe(mediator, self->query, err) == 0)
        return &self->answer;
    free_answer(&self->answer);
    return NULL;
}
