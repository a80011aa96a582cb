#include "consumer/fetch.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/base/spawn.h"
#include "common/base/tab.h"
#include "common/sql/quote.h"
#include "librgma/subscriber.h"

#include <stdio.h>

#define CONTACT_PATIENCE (2 * SECOND)
#define RETRY_PAUSE (500 * MILLISECOND)
#define READ_AHEAD (4 * MIB)
enum { WAIT_MS = 1000 };

struct fetch {
    const struct site *site;
    struct request creation;
    bool is_continuous;
    struct tab tab;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int references;
    struct inbox *inbox; /* NULL once it has been stopped */
    void *token;
    frame_list frames;
    size_t size;
    struct buffer warning;
    bool has_tried, is_posted, has_ended, is_short;
};

struct request fetch_request(const struct mediator *mediator)
{
    const struct query_terms *terms = &mediator->terms;
    struct request request = {"ConsumerServlet", "createPeerConsumer",
                              .patience = CONTACT_PATIENCE};

    request_add_text(&request, "queryType", query_type_name(terms->type));
    request_add_text(&request, "vdbName", terms->vdb);
    request_add_number(&request, "cutOff", mediator->cut_off);
    request_add_number(&request, "timeIntervalSec",
                       terms->interval < 0 ? -1 : terms->interval / SECOND);
    for (size_t i = 0; i < terms->endpoint_count; i++) {
        char text[80];

        snprintf(text, sizeof text, "%d /%s", terms->endpoints[i].id,
                 producer_servlet_name(terms->endpoints[i].kind));
        request_add_text(&request, "producerConnections", text);
    }
    return request;
}

void fetch_request_rows(struct request *request, const struct relation *relation,
                        const struct condition *on_base, const struct condition *on_relation)
{
    struct buffer text = {0};

    buffer_append_text(&text, on_base || on_relation ? "WHERE " : "");
    if (on_base)
        sql_append_condition(&text, &relation->base->table, on_base);
    buffer_append_text(&text, on_base && on_relation ? " AND " : "");
    if (on_relation)
        sql_append_condition(&text, &relation->table, on_relation);
    request_add_text(request, "tableName", relation->base->table.full_name);
    request_add_text(request, "predicate", buffer_text(&text));
    request->parameters.failed |= text.failed;
    buffer_free(&text);
}

void fetch_request_select(struct request *request, const char *sql, const struct access *access)
{
    request_add_text(request, "select", sql);
    fetch_request_rows(request, access->relation, access->where, NULL);
}

/* Called with the lock, which it lets go of. */
static void release(struct fetch *self)
{
    bool is_last = !--self->references;

    pthread_mutex_unlock(&self->lock);
    if (!is_last)
        return;
    frame_list_free(&self->frames);
    buffer_free(&self->warning);
    free(self);
}

/* Passes the news on, and waits until there is room for more. Returns whether more is wanted. */
static bool hand_over(struct fetch *self, frame_list *frames, const char *warning, bool has_ended)
{
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < frames->count; i++) {
        self->size += frame_memory(frames->items[i]);
        if (frames->items[i]->rows)
            self->is_short |= frame_list_add(&self->frames, frame_share(frames->items[i]),
                                             &(struct error){0}) < 0;
    }
    if (warning && !strstr(buffer_text(&self->warning), warning))
        buffer_printf(&self->warning, "%s%s", self->warning.size ? "; " : "", warning);
    self->has_tried = true;
    self->has_ended = has_ended;
    if (self->inbox && !self->is_posted && (self->frames.count || warning || has_ended)) {
        inbox_post(self->inbox, 0, self->token);
        self->is_posted = true;
    }
    pthread_cond_broadcast(&self->changed);
    while (self->inbox && self->is_posted && self->size > READ_AHEAD && !has_ended)
        pthread_cond_wait(&self->changed, &self->lock);

    bool is_wanted = self->inbox && !has_ended;
    pthread_mutex_unlock(&self->lock);
    frame_list_clear(frames);
    return is_wanted;
}

/* A server that works long on a reply still shows that it lives. Asking again loses nothing. */
static int pop(struct subscriber *subscriber, frame_list *frames, const char **warning,
               struct error *err)
{
    int status = subscriber_pop(subscriber, WAIT_MS, frames, warning, err);
    bool timed_out = status < 0 && subscriber->reply.answered - subscriber->reply.asked >=
                                       CONTACT_PATIENCE * 9 / 10;

    return timed_out && subscriber->remote.id >= 0
               ? remote_signal(&subscriber->remote, "showSignOfLife", NULL, err)
               : status;
}

static void *run(void *context)
{
    struct fetch *self = context;
    struct subscriber subscriber = {0};
    frame_list frames = {0};
    struct error err;
    int status = subscriber_open(&subscriber, self->site, self->creation, &err);
    const char *warning = NULL;
    char trouble[sizeof err.message + 500];

    for (unsigned restarts = 0, failures = 0;; status = pop(&subscriber, &frames, &warning, &err)) {
        bool has_restarted = restarts != subscriber.remote.restorations;
        bool is_over = !self->is_continuous && (status < 0 || has_restarted || subscriber.ended);

        restarts = subscriber.remote.restorations;
        if (has_restarted && !self->is_continuous)
            frame_list_clear(&frames);
        if (status < 0 || has_restarted || (subscriber.ended && self->is_continuous)) {
            snprintf(trouble, sizeof trouble,
                     "The server %.300s %s (%s) - results may be incomplete", self->site->url,
                     status < 0 ? "does not answer" : "has stopped or restarted",
                     status < 0 ? err.message : "its rows in memory are gone");
            warning = failures++ && !has_restarted ? NULL : trouble;
        } else {
            failures = 0;
        }
        if (!hand_over(self, &frames, warning, is_over))
            break;
        warning = NULL;
        if (failures && !has_restarted)
            clock_sleep(RETRY_PAUSE);
    }
    if (status == 0)
        remote_end(&subscriber.remote, "close", &err);
    subscriber_free(&subscriber);
    frame_list_free(&frames);
    pthread_mutex_lock(&self->lock);
    release(self);
    return NULL;
}

struct fetch *fetch_start(const struct site *site, const struct request *request,
                          bool is_continuous, struct inbox *inbox, void *token, struct error *err)
{
    struct fetch *self = malloc(sizeof *self);
    pthread_t thread;

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct fetch){site,
                           *request,
                           is_continuous,
                           tab_beside(tab_at_work),
                           PTHREAD_MUTEX_INITIALIZER,
                           PTHREAD_COND_INITIALIZER,
                           2,
                           inbox,
                           .token = token};
    self->creation.parameters = (struct buffer){.failed = request->parameters.failed};
    buffer_append(&self->creation.parameters, request->parameters.data, request->parameters.size);
    if (tab_charge(&self->tab, GOOD_THREADS, 1, err) == 0 &&
        spawn_thread(&thread, run, self, err) == 0) {
        pthread_detach(thread);
        return self;
    }
    tab_settle(&self->tab);
    request_free(&self->creation);
    free(self);
    return NULL;
}

void fetch_await_start(struct fetch *fetch)
{
    pthread_mutex_lock(&fetch->lock);
    while (!fetch->has_tried)
        pthread_cond_wait(&fetch->changed, &fetch->lock);
    pthread_mutex_unlock(&fetch->lock);
}

int fetch_take(struct fetch *fetch, frame_list *out, struct mediator *mediator, struct error *err)
{
    pthread_mutex_lock(&fetch->lock);
    int status = fetch->is_short ? error_no_memory(err) : !fetch->has_ended;

    for (size_t i = 0; status >= 0 && i < fetch->frames.count; i++)
        if (frame_list_add(out, frame_share(fetch->frames.items[i]), err) < 0)
            status = -1;
    if (mediator && fetch->warning.size)
        mediator_warn(mediator, buffer_text(&fetch->warning));
    buffer_clear(&fetch->warning);
    frame_list_clear(&fetch->frames);
    fetch->size = 0;
    fetch->is_posted = false;
    pthread_cond_broadcast(&fetch->changed);
    pthread_mutex_unlock(&fetch->lock);
    return status;
}

void fetch_stop(struct fetch *fetch)
{
    if (!fetch)
        return;
    pthread_mutex_lock(&fetch->lock);
    fetch->inbox = NULL;
    tab_settle(&fetch->tab); /* not by its thread, which may outlast the server */
    pthread_cond_broadcast(&fetch->changed);
    release(fetch);
}

int fetches_start(struct fetches *fetches, const peer_list *peers, struct request request,
                  struct error *err)
{
    int status = 0;

    inbox_init(&fetches->inbox);
    if (!ARRAY_RESERVE(fetches->all, peers->count))
        status = error_no_memory(err);
    for (size_t i = 0; status == 0 && i < peers->count; i++) {
        struct fetch **slot = &fetches->all.items[fetches->all.count];

        if (!peers->items[i].may_offer)
            continue;
        if (!inbox_reserve(&fetches->inbox))
            status = error_no_memory(err);
        else if (!(*slot = fetch_start(peers->items[i].site, &request, false, &fetches->inbox,
                                       (void *)slot, err)))
            status = -1;
        fetches->running = fetches->all.count += status == 0;
    }
    request_free(&request);
    return status;
}

int fetches_take(struct fetches *fetches, frame_list *out, struct mediator *mediator,
                 struct error *err)
{
    struct fetch **slot = NULL;

    if (!fetches->running)
        return 0;
    while (!(slot = inbox_take(&fetches->inbox, clock_monotonic() + 100 * MILLISECOND)))
        if (clock_monotonic() >= mediator->stop_time &&
            (!mediator->catalog.cancelled || *mediator->catalog.cancelled))
            return error_temporary(err, WARNING_ABORTED);

    int status = fetch_take(*slot, out, mediator, err);
    fetches->running -= status == 0;
    return status < 0 ? -1 : 1;
}

void fetches_free(struct fetches *fetches)
{
    for (size_t i = 0; i < fetches->all.count; i++)
        fetch_stop(fetches->all.items[i]);
    free((void *)fetches->all.items);
    inbox_free(&fetches->inbox);
    *fetches = (struct fetches){0};
}
