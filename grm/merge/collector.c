#include "grm/merge/collector.h"

#include "common/base/log.h"
#include "grm/merge/collection_request.h"

/* Held processes go on by themselves unless they hear the request again. */
#define REQUEST_PERIOD SECOND
#define SILENCE (10 * SECOND)

static int open_publisher(struct collector *self, struct error *err)
{
    struct publisher *publisher = &self->publisher;

    if (job_publisher_open(publisher, self->site, self->predicate, TABLE_Collection,
                           TABLE_Collection, err) == 0 &&
        builder_add_table(&publisher->outlets.items[0]->builder, grm_table(TABLE_Collection), false,
                          err) == 0)
        return 0;
    publisher_free(publisher);
    *publisher = (struct publisher){0};
    return -1;
}

static int publish(struct collector *self, bool is_done, struct error *err)
{
    struct value row[Collection_COLUMNS] = {[Collection_Job] = value_text(self->job),
                                            [Collection_Number] = value_integer(self->number),
                                            [Collection_Done] =
                                                is_done ? value_integer(1) : value_null()};

    if (!self->publisher.outlets.count && open_publisher(self, err) < 0)
        return -1;

    struct outlet *outlet = self->publisher.outlets.items[0];
    if (builder_add_row(&outlet->builder, row, err) < 0 ||
        publisher_seal(&self->publisher, outlet, COMPRESSION_NONE, err) < 0)
        return -1;
    return publisher_send(&self->publisher, err);
}

void collector_tend(struct collector *self, const struct roll *roll, bool has_news)
{
    int64_t now = clock_monotonic();
    struct error err;

    if (!self->number && !collection_is_asked(self->spool))
        return;
    if (!self->number || has_news)
        self->give_up_at = now + SILENCE;
    if (!self->number)
        self->number = clock_wall();

    size_t busy = roll->is_on_request ? roll_count_busy(roll, self->number) : 0;
    bool is_done = !busy || now >= self->give_up_at;
    if (roll->is_on_request && (is_done || now >= self->next_request)) {
        self->next_request = now + REQUEST_PERIOD;
        if (publish(self, is_done, &err) < 0 && err.kind == ERROR_PERMANENT) {
            log_line("warning: cannot collect: %s", err.message);
            is_done = true;
        }
    }
    if (!is_done)
        return;
    if (busy)
        log_line("warning: %zu hosts did not answer the collection", busy);
    collection_answer(self->spool);
    self->number = self->next_request = 0;
}

void collector_free(struct collector *collector)
{
    publisher_free(&collector->publisher);
}
