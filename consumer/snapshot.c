#include "consumer/snapshot.h"

#include "common/base/number.h"
#include "common/base/tab.h"
#include "common/db/explanation.h"
#include "common/table/latest.h"
#include "common/table/timestamp.h"

#include <stdio.h>

/* A guess at what another server holds, for the order of a join. */
#define FAR_ROWS 1e5
enum { MAX_EXPLAINED_PRODUCERS = 1000 };

struct history_cursor {
    struct cursor cursor;
    struct snapshot *snapshot;
    size_t reader, far_frame;
    struct store_pass pass;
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
                                                  &self->pass, &stored, err)
                            : far_rows_get(&snapshot->far, self->far_frame++, &stored,
                                           snapshot->mediator, err);

        if (status == 0 && !is_own)
            return 0;
        if (status == 0) {
            self->reader++;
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
    batch_free(&((struct history_cursor *)cursor)->pass.batch);
}

static struct cursor *open_history(struct source *source, struct error *err)
{
    struct history_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (self) {
        self->cursor.clean_up = clean_up;
        self->snapshot = (struct snapshot *)source;
        self->pass = (struct store_pass){source->table, .where = self->snapshot->where};
        self->sieve =
            access_sieve(&self->snapshot->access, self->snapshot->has_copies ? &self->seen : NULL);
    }
    return (struct cursor *)self;
}

/* Whether to take this producer's rows, which an explanation does not. */
static bool takes_from(struct snapshot *snapshot, const struct registration *registration)
{
    struct mediator *mediator = snapshot->mediator;
    char place[60];

    if (!mediator_chooses(mediator, registration))
        return false;
    snapshot->producers++;
    if (!mediator->catalog.explanation)
        return true;
    snprintf(place, sizeof place, "%s producer %d",
             producer_kind_name(registration->producer->kind), registration->producer->id);
    if (snapshot->producers <= MAX_EXPLAINED_PRODUCERS)
        explain(&mediator->catalog, place, "give the %s rows of %s",
                query_type_name(mediator->terms.type), snapshot->rows.source.table->full_name);
    return false;
}

static void add_history(void *context, const struct registration *registration)
{
    struct snapshot *snapshot = context;

    if (snapshot->status < 0 || !takes_from(snapshot, registration) ||
        (snapshot->status = tab_charge(tab_at_work, GOOD_QUERY_MEMORY, sizeof(struct store_reader),
                                       snapshot->err)) < 0)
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
    bool is_partial = registration->producer->kind == PRODUCER_SECONDARY && registration->where;
    frame_list *frames = is_partial ? &snapshot->rows.frames : &snapshot->whole_latest;
    size_t first = frames->count;

    if (snapshot->status < 0 || !takes_from(snapshot, registration))
        return;

    int status = store_latest(registration->store, snapshot->key_table, snapshot->on_key, frames,
                              snapshot->err);
    if (status > 0)
        mediator_warn(snapshot->mediator, WARNING_INCOMPLETE);
    if (status < 0 || frames_charge(frames, first, snapshot->err) < 0)
        snapshot->status = -1;
}

/* Several producers may hold a row for one key, and only the newest of them counts. */
static int keep_newest(struct snapshot *snapshot, frame_list *newest, struct error *err)
{
    struct latest latest = {.table = &snapshot->access.relation->base->table};
    frame_list *frames = &snapshot->rows.frames;
    struct tab tab = tab_beside(tab_at_work);
    int status = 0;

    for (size_t i = 0; status == 0 && i < frames->count; i++)
        if ((status = latest_add(&latest, frames->items[i], err)) == 0)
            status = tab_charge(&tab, GOOD_QUERY_MEMORY,
                                latest.size - MIN(tab.used[GOOD_QUERY_MEMORY], latest.size), err);
    frame_list_clear(frames);
    if (status == 0)
        status = latest_to_frames(&latest, newest, err);
    latest_free(&latest);
    tab_settle(&tab);
    return status;
}

/* Takes over `frame`. */
static int add_visible(struct snapshot *snapshot, struct sieve sieves[2], struct frame *frame,
                       struct error *err)
{
    for (size_t i = 0; i < 2; i++) {
        struct frame *passed = NULL;
        int status = sieve_frame(&sieves[i], frame, &passed, err);

        frame_release(frame);
        if (status <= 0)
            return status;
        frame = passed;
    }
    snapshot->rows.source.rows += (double)frame->rows;
    return frame_list_add(&snapshot->rows.frames, frame, err);
}

static int settle_latest(struct snapshot *snapshot, struct error *err)
{
    const struct table *base = &snapshot->access.relation->base->table;
    struct condition expired = {CONDITION_LESS, .column = table_metadata_index(base, METADATA_LRT),
                                value_timestamp(timestamp_now())};
    struct sieve sieves[] = {
        {base, .where = &(struct condition){CONDITION_NOT, .operands = &expired}},
        access_sieve(&snapshot->access, NULL)};
    frame_list newest = {0};
    int status = 0;

    for (size_t i = 0; status == 0 && i < snapshot->whole_latest.count; i++)
        status = frame_list_add(&snapshot->rows.frames,
                                frame_share(snapshot->whole_latest.items[i]), err);
    frame_list_clear(&snapshot->whole_latest);
    if (status == 0 && snapshot->producers + snapshot->far.fetches.all.count > 1) {
        status = keep_newest(snapshot, &newest, err);
    } else {
        newest = snapshot->rows.frames;
        snapshot->rows.frames = (frame_list){0};
    }
    snapshot->rows.source.rows = 0;
    for (size_t i = 0; status == 0 && i < newest.count; i++)
        status = add_visible(snapshot, sieves, frame_share(newest.items[i]), err);
    sieve_free(&sieves[0]);
    sieve_free(&sieves[1]);
    frame_list_free(&newest);
    return status;
}

/* A newer row hides an older one even from a caller who may not read it, so only a condition on the
 * key keeps latest rows away.
 */
static int ask_peers(struct snapshot *snapshot, const struct condition *where, struct error *err)
{
    struct mediator *mediator = snapshot->mediator;
    bool history = mediator->terms.type != QUERY_LATEST;
    struct request request = fetch_request(mediator);
    peer_list peers = {0};
    int status = federation_peers(mediator->federation, snapshot->access.relation, &peers, err);

    fetch_request_rows(&request, snapshot->access.relation, history ? snapshot->access.where : NULL,
                       where);
    for (size_t i = 0; i < peers.count; i++) {
        if (peers.items[i].may_offer)
            explain_where(&mediator->catalog, peers.items[i].site->url, "send the rows",
                          snapshot->rows.source.table, where);
        peers.items[i].may_offer &= !mediator->catalog.explanation;
    }
    status |= fetches_start(&snapshot->far.fetches, &peers, request, err);
    for (size_t i = 0; i < peers.count; i++)
        snapshot->has_copies |= peers.items[i].has_copies;
    snapshot->rows.source.rows += FAR_ROWS * (double)snapshot->far.fetches.running;
    while (!history && status == 0 && snapshot->far.fetches.running) {
        size_t first = snapshot->rows.frames.count;

        status = fetches_take(&snapshot->far.fetches, &snapshot->rows.frames, mediator, err) < 0
                     ? -1
                     : frames_charge(&snapshot->rows.frames, first, err);
    }
    free(peers.items);
    return status;
}

int snapshot_take(struct snapshot *snapshot, struct mediator *mediator,
                  const struct relation *relation, const struct condition *where, struct error *err)
{
    bool history = mediator->terms.type != QUERY_LATEST;
    /* A newer row that fails the condition still hides an older one that meets it, so a latest
     * query cannot leave out producers by their predicates. */
    struct interest interest = {
        relation, history ? where : NULL, history ? add_history : add_latest, snapshot, {0}};

    frame_source_init(&snapshot->rows, &relation->table);
    snapshot->mediator = mediator;
    snapshot->err = err;
    snapshot->where = history && where ? condition_copy(where) : NULL;
    if (history)
        snapshot->rows.source.open = open_history;
    else if (!table_has_key(&relation->base->table))
        return error_set(err, "table %s " NO_LATEST_ROWS, relation->base->table.full_name);
    if (access_open(&snapshot->access, relation, &mediator->terms, "", mediator->cut_off, err) < 0)
        return -1;

    /* Another server gives its condition as the predicate, and for latest rows only that on the
     * key. */
    struct condition *on_key = history ? NULL : condition_of_demands(where, &relation->table, true);
    snapshot->on_key = where ? where : mediator->terms.peer.asks ? snapshot->access.where : NULL;
    snapshot->key_table = where ? &relation->table : &relation->base->table;
    mediator_survey(mediator, relation, interest.where);
    registry_find(mediator->registry, &interest);
    if (snapshot->producers > MAX_EXPLAINED_PRODUCERS)
        explain(&mediator->catalog, "more producers", "%zu of them do the same",
                snapshot->producers - MAX_EXPLAINED_PRODUCERS);
    if (snapshot->status == 0 && mediator_has_peers(mediator) && !mediator->gives_part)
        snapshot->status = ask_peers(snapshot, history ? where : on_key, err);
    condition_free(on_key);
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
    frame_list_free(&snapshot->whole_latest);
    access_free(&snapshot->access);
    condition_free(snapshot->where);
}
