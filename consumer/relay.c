#include "consumer/relay.h"

#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/spawn.h"
#include "common/base/tab.h"
#include "consumer/subscription.h"

#define RETRY_PAUSE (100 * MILLISECOND)

struct relay {
    const struct registration *registration;
    struct mediator mediator;
    struct answer *answer;
    struct tab tab;
    pthread_t thread;
    atomic_bool stopping;
};

/* While the store is full, the rows wait at their primary producers. */
static int keep(struct relay *self, struct frame *const *frames, size_t count, struct error *err)
{
    const struct relation *declared = self->registration->relation;
    const struct relation *now =
        schema_find_full(self->mediator.schema, declared->table.full_name, err);
    int status = -1;

    while (now && now->definition->id == declared->definition->id &&
           (status = store_append(self->registration->store, now, frames, count, err)) < 0 &&
           err->kind == ERROR_TEMPORARY && !self->stopping)
        clock_sleep(RETRY_PAUSE);
    relation_release(now);
    return status;
}

/* Frames share a commit, and a bad one costs only itself. */
static void keep_all(struct relay *self, const frame_list *frames)
{
    struct error err;

    for (size_t first = 0; first < frames->count; first += MAX_ADDED_FRAMES) {
        size_t count = MIN(frames->count - first, (size_t)MAX_ADDED_FRAMES);

        if (keep(self, frames->items + first, count, &err) == 0)
            continue;
        for (size_t i = first; i < first + count; i++)
            if (keep(self, frames->items + i, 1, &err) < 0)
                store_note_gap(self->registration->store);
    }
}

static void *run(void *context)
{
    struct relay *self = context;
    struct store *store = self->registration->store;
    frame_list frames = {0};
    struct error err;
    int status = 0;

    while (status >= 0 && !self->answer->ended) {
        status = self->answer->read(self->answer, clock_monotonic() + 60 * SECOND, &frames, &err);
        keep_all(self, &frames);
        if (self->mediator.warnings.size)
            store_note_gap(store);
        buffer_clear(&self->mediator.warnings);
        frame_list_clear(&frames);
    }
    if (status < 0) {
        store_note_gap(store);
        log_line("secondary producer %d collects no more: %s", self->registration->producer->id,
                 err.message);
    }
    frame_list_free(&frames);
    return NULL;
}

static void free_relay(struct relay *self)
{
    if (self->answer)
        self->answer->free(self->answer);
    mediator_free(&self->mediator);
    tab_settle(&self->tab);
    free(self);
}

static void *start(void *context, const struct registration *registration, struct error *err)
{
    const struct producer_services *services = context;
    struct store_resumption resumption = store_resumption(registration->store);
    struct query_terms terms = {QUERY_CONTINUOUS, registration->producer->owner,
                                .interval = resumption.pause};
    struct relay *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->registration = registration;
    self->tab.ration = terms.caller->ration;

    int status = mediator_init(&self->mediator, services->schema, services->registry,
                               services->federation, terms, err);
    /* A named store gets what it has missed, and knows what it has had before. */
    if (store_archive_id(registration->store))
        self->mediator.cut_off = resumption.since;
    if (status == 0 && tab_charge(&self->tab, GOOD_THREADS, 1, err) == 0 &&
        (self->answer =
             subscription_open_whole(&self->mediator, &registration->relation,
                                     (const char *[]){registration->predicate}, 1, err)) &&
        spawn_thread(&self->thread, run, self, err) == 0)
        return self;
    free_relay(self);
    return NULL;
}

/* What has come by now is still stored, which matters for a named store. */
static void stop(void *relay)
{
    struct relay *self = relay;

    self->stopping = true;
    self->mediator.stop_time = clock_monotonic();
    self->answer->interrupt(self->answer);
    pthread_join(self->thread, NULL);
    free_relay(self);
}

struct relays relays_using(const struct producer_services *services)
{
    return (struct relays){start, stop, (void *)services};
}
