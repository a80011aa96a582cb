#include "consumer/snapshot.h"

#include "common/base/number.h"
#include "common/table/latest.h"
#include "common/table/timestamp.h"

/* A guess at what another server holds, for the order of a join. */
#define FAR_ROWS 1e5

struct history_cursor {
    struct cursor cursor;
    struct snapshot *snapshot;
    size_t reader, far_frame;
    struct store_entry *position;
    struct seen seen;
    struct sieve sieve;
};

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct history_cursor *self = (struct history_cursor *)cursor;

    for (;;) {
        struct snapshot *snapshot = self->snapshot;
        struct frame *stored = NULL;
        bool is_own = self->reader < snapshot->readers.count;
        int status = is_own ? store_read_snapshot(snapshot->readers.items[self->reader],
                                                  &self->position, &stored, err)
                            : far_rows_get(&snapshot->far, self->far_frame++, &stored,
                                           snapshot->mediator, err);

        if (status == 0 && !is_own)
            return 0;
        if (status == 0) {
            self->reader++;
            self->position = NULL;
        } else if (status > 0) {
            status = sieve_frame(&self->sieve, stored, frame, err);
        }
        frame_release(stored);
        if (status > 0 ||
            (status < 0 && catalog_pass_over(&self->snapshot->mediator->catalog, err) < 0))
            return status;
    }
}

static void clean_up(struct cursor *cursor)
{
    sieve_free(&((struct history_cursor *)cursor)->sieve);
    seen_free(&((struct history_cursor *)cursor)->seen);
}

static struct cursor *open_history(struct source *source, struct error *err)
{
    struct history_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (self) {
        self->cursor.clean_up = clean_up;
        self->snapshot = (struct snapshot *)source;
        self->sieve =
            access_sieve(&self->snapshot->access, self->snapshot->has_copies ? &self->seen : NULL);
    }
    return (struct cursor *)self;
}

static void add_history(void *context, const struct registration *registration)
{
    struct snapshot *snapshot = context;

    if (!mediator_chooses(snapshot->mediator, registration))
        return;

    struct store_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !ARRAY_PUSH(snapshot->readers, reader)) {
        free(reader);
        snapshot->status = error_no_memory(snapshot->err);
        return;
    }
    store_open_reader(registration->store, reader, snapshot->mediator->cut_off);
    snapshot->has_copies |= registration->producer->kind == PRODUCER_SECONDARY;
    snapshot->rows.source.rows += (double)reader->rows;
    if (reader->incomplete)
        mediator_warn(snapshot->mediator, WARNING_INCOMPLETE);
}

static void add_latest(void *context, const struct registration *registration)
{
    struct snapshot *snapshot = context;

    if (mediator_chooses(snapshot->mediator, registration) &&
        store_latest(registration->store, &snapshot->rows.frames, snapshot->err) < 0)
        snapshot->status = -1;
}

/* Several producers may hold a row for one key, and only the newest of them counts. */
static int keep_newest(struct snapshot *snapshot, frame_list *newest, struct error *err)
{
    struct latest latest = {.table = &snapshot->access.relation->base->table};
    frame_list *frames = &snapshot->rows.frames;
    int status = 0;

    for (size_t i = 0; status == 0 && i < frames->count; i++)
        status = latest_add(&latest, frames->items[i], err);
    frame_list_clear(frames);
    latest_forget(&latest, METADATA_LRT, timestamp_now());
    snapshot->rows.source.rows = (double)latest.rows.count;
    if (status == 0)
        status = latest_to_frames(&latest, newest, err);
    latest_free(&latest);
    return status;
}

static int settle_latest(struct snapshot *snapshot, struct error *err)
{
    struct sieve sieve = access_sieve(&snapshot->access, NULL);
    frame_list newest = {0};
    int status = keep_newest(snapshot, &newest, err);

    for (size_t i = 0; status == 0 && i < newest.count; i++) {
        struct frame *visible;

        if ((status = sieve_frame(&sieve, newest.items[i], &visible, err)) > 0)
            status = frame_list_add(&snapshot->rows.frames, visible, err);
    }
    sieve_free(&sieve);
    frame_list_free(&newest);
    return status;
}

/* A newer row hides an older one even from a caller who may not read it, so all latest rows come.
 */
static int ask_peers(struct snapshot *snapshot, const struct condition *where, struct error *err)
{
    struct mediator *mediator = snapshot->mediator;
    bool history = mediator->terms.type == QUERY_HISTORY;
    struct request request = fetch_request(mediator);
    peer_list peers = {0};
    int status = federation_peers(mediator->federation, snapshot->access.relation, &peers, err);

    fetch_request_rows(&request, snapshot->access.relation, history ? snapshot->access.where : NULL,
                       where);
    status |= fetches_start(&snapshot->far.fetches, &peers, request, err);
    for (size_t i = 0; i < peers.count; i++)
        snapshot->has_copies |= peers.items[i].has_copies;
    snapshot->rows.source.rows += FAR_ROWS * (double)snapshot->far.fetches.running;
    while (!history && status == 0 && snapshot->far.fetches.running)
        status =
            MIN(fetches_take(&snapshot->far.fetches, &snapshot->rows.frames, mediator, err), 0);
    free(peers.items);
    return status;
}

int snapshot_take(struct snapshot *snapshot, struct mediator *mediator,
                  const struct relation *relation, const struct condition *where, struct error *err)
{
    bool history = mediator->terms.type == QUERY_HISTORY;
    /* A newer row that fails the condition still hides an older one that meets it, so a latest
     * query cannot leave out producers by their predicates. */
    struct interest interest = {
        relation, history ? where : NULL, history ? add_history : add_latest, snapshot, {0}};

    frame_source_init(&snapshot->rows, &relation->table);
    snapshot->mediator = mediator;
    snapshot->err = err;
    if (history)
        snapshot->rows.source.open = open_history;
    else if (!table_has_key(&relation->base->table))
        return error_set(err, "table %s " NO_LATEST_ROWS, relation->base->table.full_name);
    if (access_open(&snapshot->access, relation, &mediator->terms, "", mediator->cut_off, err) < 0)
        return -1;
    mediator_survey(mediator, relation, interest.where);
    registry_find(mediator->registry, &interest);
    if (snapshot->status == 0 && mediator_has_peers(mediator) && !mediator->gives_part)
        snapshot->status = ask_peers(snapshot, interest.where, err);
    return snapshot->status < 0 || history ? snapshot->status : settle_latest(snapshot, err);
}

void snapshot_free(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->readers.count; i++) {
        store_close_reader(snapshot->readers.items[i]);
        free(snapshot->readers.items[i]);
    }
    free(snapshot->readers.items);
    far_rows_free(&snapshot->far);
    frame_list_free(&snapshot->rows.frames);
    access_free(&snapshot->access);
}
