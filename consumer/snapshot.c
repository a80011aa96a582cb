#include "consumer/snapshot.h"

#include "common/base/clock.h"
#include "common/table/latest.h"
#include "producer/producer.h"

struct history_cursor {
    struct cursor cursor;
    const struct snapshot *snapshot;
    size_t reader;
    struct store_entry *position;
};

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct history_cursor *self = (struct history_cursor *)cursor;

    for (; self->reader < self->snapshot->readers.count; self->reader++, self->position = NULL) {
        int status = store_read_snapshot(self->snapshot->readers.items[self->reader],
                                         &self->position, frame, err);
        if (status)
            return status;
    }
    return 0;
}

static struct cursor *open_history(struct source *source, struct error *err)
{
    struct history_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (self)
        self->snapshot = (struct snapshot *)source;
    return (struct cursor *)self;
}

static void add_history(void *context, const struct registration *registration)
{
    struct snapshot *snapshot = context;

    if (!registration->history)
        return;

    struct store_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !ARRAY_PUSH(snapshot->readers, reader)) {
        free(reader);
        snapshot->status = error_no_memory(snapshot->err);
        return;
    }
    store_open_reader(producer_store(registration), reader, snapshot->mediator->since);
    snapshot->producers++;
    snapshot->rows.source.rows += (double)reader->rows;
    if (reader->incomplete)
        mediator_warn(snapshot->mediator, WARNING_INCOMPLETE);
}

static void add_latest(void *context, const struct registration *registration)
{
    struct snapshot *snapshot = context;

    snapshot->producers += registration->latest;
    if (store_latest(producer_store(registration), &snapshot->rows.frames, snapshot->err) < 0)
        snapshot->status = -1;
}

/* Several producers may hold a row for one key, and only the newest of them counts. */
static int keep_newest(struct snapshot *snapshot, struct error *err)
{
    struct latest latest = {.table = snapshot->rows.source.table};
    frame_list *frames = &snapshot->rows.frames;
    int64_t now = clock_wall(), since = snapshot->mediator->since;
    int status = 0;

    for (size_t i = 0; status == 0 && i < frames->count; i++)
        status = latest_add(&latest, frames->items[i], err);
    frame_list_clear(frames);
    latest_forget(&latest, METADATA_LRT, now / MICROSECOND);
    if (since != INT64_MIN)
        latest_forget(&latest, METADATA_TIMESTAMP, (now - clock_monotonic() + since) / MICROSECOND);
    snapshot->rows.source.rows = (double)latest.rows.count;
    if (status == 0)
        status = latest_to_frames(&latest, frames, err);
    latest_free(&latest);
    return status;
}

int snapshot_take(struct snapshot *snapshot, struct mediator *mediator, const struct table *table,
                  const struct condition *where, struct error *err)
{
    bool history = mediator->type == QUERY_HISTORY;
    /* A newer row that fails the condition still hides an older one that meets it, so a latest
     * query cannot leave out producers by their predicates. */
    struct interest interest = {.table = table,
                                .where = history ? where : NULL,
                                .visit = history ? add_history : add_latest,
                                .context = snapshot};

    frame_source_init(&snapshot->rows, table);
    snapshot->mediator = mediator;
    snapshot->err = err;
    if (history)
        snapshot->rows.source.open = open_history;
    else if (!table_has_key(table))
        return error_set(err, "table %s has no key, so it has no latest rows", table->full_name);
    registry_find(mediator->registry, &interest);
    if (!snapshot->producers)
        mediator_warn(mediator, "No suitable producers to answer the query");
    return snapshot->status < 0 || history ? snapshot->status : keep_newest(snapshot, err);
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->readers.count; i++) {
        store_close_reader(snapshot->readers.items[i]);
        free(snapshot->readers.items[i]);
    }
    free(snapshot->readers.items);
    frame_list_free(&snapshot->rows.frames);
}
