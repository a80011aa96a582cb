#include "consumer/peer_answers.h"

#include "consumer/snapshot.h"

struct stored_rows {
    struct answer answer;
    struct snapshot snapshot;
    struct cursor *cursor;
};

static int read_stored(struct answer *answer, int64_t, frame_list *out, struct error *err)
{
    struct stored_rows *self = (struct stored_rows *)answer;
    struct frame *frame;
    int status = self->cursor->next(self->cursor, &frame, err);

    answer->ended = status == 0;
    return status > 0 && frame_list_add(out, frame, err) < 0 ? -1 : status;
}

/* No read takes long. */
static void ignore_interrupt(struct answer *)
{
}

static void free_stored(struct answer *answer)
{
    struct stored_rows *self = (struct stored_rows *)answer;

    cursor_close(self->cursor);
    snapshot_free(&self->snapshot);
    free(self);
}

struct answer *stored_rows_open(struct mediator *mediator, const struct relation *relation,
                                struct error *err)
{
    struct stored_rows *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct stored_rows){.answer = {read_stored, ignore_interrupt, free_stored, false}};
    if (snapshot_take(&self->snapshot, mediator, relation, NULL, err) == 0 &&
        (self->cursor = self->snapshot.rows.source.open(&self->snapshot.rows.source, err)))
        return &self->answer;
    free_stored(&self->answer);
    return NULL;
}

struct static_union {
    struct answer answer;
    struct answer *own;
    struct mediator *mediator;
    struct fetches fetches;
};

static int read_union(struct answer *answer, int64_t deadline, frame_list *out, struct error *err)
{
    struct static_union *self = (struct static_union *)answer;
    int status = self->own->ended ? fetches_take(&self->fetches, out, self->mediator, err)
                                  : self->own->read(self->own, deadline, out, err);

    answer->ended = self->own->ended && !self->fetches.running;
    return status < 0 ? -1 : status > 0 && !answer->ended;
}

static void interrupt_union(struct answer *answer)
{
    struct answer *own = ((struct static_union *)answer)->own;

    own->interrupt(own);
}

static void free_union(struct answer *answer)
{
    struct static_union *self = (struct static_union *)answer;

    self->own->free(self->own);
    fetches_free(&self->fetches);
    free(self);
}

struct answer *static_union_open(struct mediator *mediator, struct answer *own, const char *sql,
                                 const struct access *access, struct error *err)
{
    struct static_union *self = malloc(sizeof *self);
    peer_list peers = {0};

    if (!self) {
        own->free(own);
        error_no_memory(err);
        return NULL;
    }
    *self = (struct static_union){
        {read_union, interrupt_union, free_union, false}, own, .mediator = mediator};

    int status = federation_peers(mediator->federation, access->relation, &peers, err);
    if (status == 0) {
        struct request request = fetch_request(mediator);

        fetch_request_select(&request, sql, access);
        status = fetches_start(&self->fetches, &peers, request, err);
    }
    free(peers.items);
    if (status == 0)
        return &self->answer;
    free_union(&self->answer);
    return NULL;
}
