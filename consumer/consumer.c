#include "consumer/consumer.h"

#include "common/base/number.h"
#include "common/base/protocol.h"
#include "common/base/tab.h"
#include "common/db/explanation.h"
#include "common/sql/token.h"
#include "consumer/one_time.h"
#include "consumer/peer_answers.h"
#include "consumer/static_query.h"
#include "consumer/subscription.h"

/* A reply takes no more frames once they use this much memory. */
#define REPLY_SIZE (256 * KIB)
/* About what a consumer takes, and what each byte of its SQL does once that is parsed. */
enum { CONSUMER_SIZE = 4096, PARSED_BYTE_SIZE = 40 };

struct consumers {
    struct schema *schema;
    struct registry *registry;
    struct federation *federation;
    struct tls_host *tls;
    struct resources all;
    atomic_bool stopping;
};

struct consumer {
    struct resource resource;
    struct consumers *service;
    struct answer *answer;
    atomic_bool finished;       /* it ended before it was aborted */
    _Atomic int64_t give_up_at; /* while it is at work */
    pthread_mutex_t lock;       /* held through a pop; guards what follows */
    struct mediator mediator;
    struct tab tab;
    int64_t work_left;
    frame_list frames; /* of the last reply */
    size_t reply_size;
    int64_t replies;
    bool gives_rows, gives_frames, failed;
    struct error failure;
    struct batch batch; /* of frames.items[taken_frames - 1] */
    size_t taken_frames, taken_rows;
};

struct consumers *consumers_create(struct schema *schema, struct registry *registry,
                                   struct federation *federation, struct tls_host *tls,
                                   int64_t termination_interval, struct error *err)
{
    struct consumers *service = malloc(sizeof *service);

    if (!service) {
        error_no_memory(err);
        return NULL;
    }
    *service = (struct consumers){
        .schema = schema, .registry = registry, .federation = federation, .tls = tls};
    resources_init(&service->all, GOOD_CONSUMERS, termination_interval);
    return service;
}

struct resources *consumers_resources(struct consumers *service)
{
    return &service->all;
}

static void abort_query(struct consumer *consumer)
{
    int64_t now = clock_monotonic();

    if (now < consumer->mediator.stop_time)
        consumer->mediator.stop_time = now;
    consumer->answer->interrupt(consumer->answer);
}

static void sweep_consumer(struct resource *resource, void *context)
{
    struct consumer *consumer = (struct consumer *)resource;
    struct resources *all = &consumer->service->all;
    int64_t now = *(int64_t *)context;

    if (now >= consumer->give_up_at || consumer->service->stopping)
        abort_query(consumer);
    /* A client that is in the middle of a call has not gone away. */
    if (resource_is_abandoned(all, resource, now) && !pthread_mutex_trylock(&consumer->lock)) {
        pthread_mutex_unlock(&consumer->lock);
        resources_remove(all, resource);
    }
}

void consumers_sweep(struct consumers *service, int64_t now)
{
    resources_each(&service->all, sweep_consumer, &now);
}

void consumers_stop(struct consumers *service)
{
    service->stopping = true;
    consumers_sweep(service, clock_monotonic());
}

void consumers_destroy(struct consumers *service)
{
    if (service)
        resources_free(&service->all);
    free(service);
}

static void hold_reply(struct consumer *consumer, size_t size)
{
    ration_add(consumer->tab.ration, GOOD_MESSAGES, (ptrdiff_t)(size - consumer->reply_size));
    consumer->reply_size = size;
}

static void free_consumer(struct resource *resource)
{
    struct consumer *consumer = (struct consumer *)resource;

    if (consumer->answer)
        consumer->answer->free(consumer->answer);
    mediator_free(&consumer->mediator);
    frame_list_free(&consumer->frames);
    batch_free(&consumer->batch);
    hold_reply(consumer, 0);
    tab_settle(&consumer->tab);
    free(consumer);
}

static size_t parsed_size(struct consumer_request request)
{
    size_t size = 0;

    for (size_t i = 0; i < request.select_count; i++)
        size += strnlen(request.selects[i], SQL_MAX_SIZE);
    for (size_t i = 0; i < request.relation_count; i++)
        size += strlen(request.predicates[i]);
    return CONSUMER_SIZE + size * PARSED_BYTE_SIZE;
}

static int start_query(struct consumer *consumer, struct consumer_request request,
                       struct error *err)
{
    struct consumers *service = consumer->service;
    struct mediator *mediator = &consumer->mediator;

    if (mediator_init(mediator, service->schema, service->registry, service->federation,
                      request.terms, err) < 0 ||
        tab_charge(&consumer->tab, GOOD_QUERY_MEMORY, parsed_size(request), err) < 0)
        return -1;
    if (request.timeout)
        mediator->stop_time = clock_monotonic() + request.timeout;
    if (request.select_count == 1 && sql_explained(request.selects[0]))
        consumer->answer = one_time_open(mediator, request.selects[0], err);
    else if (!request.select_count && request.terms.type == QUERY_CONTINUOUS)
        consumer->answer = subscription_open_whole(mediator, request.relations, request.predicates,
                                                   request.relation_count, err);
    else if (!request.select_count)
        consumer->answer = stored_rows_open(mediator, request.relations[0], err);
    else if (request.terms.type == QUERY_CONTINUOUS)
        consumer->answer = subscription_open(mediator, request.selects, request.select_count, err);
    else if (request.select_count != 1)
        error_set(err, "only a continuous consumer can have several queries");
    else if (request.terms.type == QUERY_STATIC)
        consumer->answer = static_query_open(mediator, service->tls, request.selects[0], err);
    else
        consumer->answer = one_time_open(mediator, request.selects[0], err);
    return consumer->answer ? 0 : -1;
}

int consumer_create(struct consumers *service, struct consumer_request request, struct error *err)
{
    struct consumer *consumer = malloc(sizeof *consumer);

    if (!consumer)
        return error_no_memory(err);
    *consumer = (struct consumer){.resource.free = free_consumer,
                                  .service = service,
                                  .give_up_at = INT64_MAX,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .tab.ration = request.terms.caller->ration,
                                  .work_left = request.timeout ? request.timeout : INT64_MAX};
    tab_at_work = &consumer->tab;

    int status = start_query(consumer, request, err);
    tab_at_work = NULL;
    if (status == 0)
        return resources_add(&service->all, &consumer->resource, request.terms.caller, err);
    free_consumer(&consumer->resource);
    return -1;
}

static struct consumer *enter(struct consumers *service, struct claim claim, struct error *err)
{
    struct consumer *consumer = (struct consumer *)resources_use(&service->all, claim, err);

    if (!consumer)
        return NULL;
    pthread_mutex_lock(&consumer->lock);
    if (mediator_follow_grants(&consumer->mediator, claim.caller, &consumer->failure) < 0)
        consumer->failed = true;
    return consumer;
}

static int leave(struct consumer *consumer, int status)
{
    consumer->resource.last_used = clock_monotonic();
    pthread_mutex_unlock(&consumer->lock);
    resource_release(&consumer->resource);
    return status;
}

static bool is_aborted(const struct consumer *consumer)
{
    return !consumer->finished && clock_monotonic() >= consumer->mediator.stop_time;
}

/* One user's one-time queries take turns, so that they leave others some of the cores. Another
 * server's have had their turn there. */
static bool await_turn(struct consumer *consumer)
{
    const struct query_terms *terms = &consumer->mediator.terms;

    if (terms->peer.asks || terms->type == QUERY_CONTINUOUS || terms->type == QUERY_STATIC)
        return false;
    while (!is_aborted(consumer) && !consumer->service->stopping) {
        struct timespec soon = clock_timespec(clock_monotonic() + 100 * MILLISECOND);

        if (sem_clockwait(&consumer->tab.ration->turns, CLOCK_MONOTONIC, &soon) == 0)
            return true;
    }
    return false;
}

/* Rows are worked out only when they are asked for, so a timeout counts the time that this takes:
 * a client that comes late still gets the answer that would have been waiting for it. */
static void work(struct consumer *consumer, int64_t wait)
{
    int64_t start = clock_monotonic();
    size_t size = 0, rows = 0, counted = 0;
    int status = !consumer->answer->ended && !consumer->failed;

    consumer->give_up_at = start + MIN(consumer->work_left, MAX_WORK_PER_CALL);

    bool has_turn = status && await_turn(consumer);
    while (status > 0 && size < REPLY_SIZE && !consumer->service->stopping) {
        bool hurried = rows || consumer->mediator.warnings.size;

        status = consumer->answer->read(consumer->answer, hurried || !wait ? 0 : start + wait,
                                        &consumer->frames, &consumer->failure);
        for (; counted < consumer->frames.count; counted++) {
            size += frame_memory(consumer->frames.items[counted]);
            rows += consumer->frames.items[counted]->rows;
        }
    }
    if (has_turn)
        sem_post(&consumer->tab.ration->turns);
    hold_reply(consumer, size);
    consumer->give_up_at = INT64_MAX;
    consumer->work_left -= clock_monotonic() - start;
    consumer->failed |= status < 0;
    if (consumer->answer->ended && !is_aborted(consumer))
        consumer->finished = true;
}

/* A one-time query that is over has let go of all but its last reply. */
static void gather(struct consumer *consumer, int64_t wait)
{
    tab_at_work = &consumer->tab;
    work(consumer, wait);
    tab_at_work = NULL;
    if ((consumer->answer->ended || consumer->failed) &&
        consumer->mediator.terms.type != QUERY_CONTINUOUS)
        tab_settle(&consumer->tab);
}

/* A reply that takes the place of another is never refused. */
static int check_room(struct consumer *consumer, struct error *err)
{
    struct ration *ration = consumer->tab.ration;

    return consumer->reply_size || ration_allows(ration, GOOD_MESSAGES, 0)
               ? 0
               : ration_refuse(ration, GOOD_MESSAGES, err);
}

static int report_failure(const struct consumer *consumer, struct error *err)
{
    *err = consumer->failure;
    return -1;
}

/* Rows that were gathered before a failure are delivered first. */
static int advance(struct consumer *consumer, int64_t wait, struct error *err)
{
    if (check_room(consumer, err) < 0)
        return -1;
    frame_list_clear(&consumer->frames);
    if (consumer->gives_frames)
        buffer_clear(&consumer->mediator.warnings);
    else if (consumer->mediator.heading &&
             frame_list_add(&consumer->frames, frame_share(consumer->mediator.heading), err) < 0)
        return -1;
    gather(consumer, wait);
    if (consumer->failed && !consumer->frames.count)
        return report_failure(consumer, err);
    consumer->replies++;
    consumer->gives_frames = true;
    return 0;
}

static int pop_frames(struct consumer *consumer, int64_t cursor, int64_t wait,
                      struct buffer *frames, struct consumer_reply *reply, struct error *err)
{
    if (consumer->gives_rows)
        return error_set(err, "this consumer has been read with pop, and cannot also give frames");
    if (!consumer->gives_frames)
        consumer->replies = cursor;
    if (cursor != consumer->replies && cursor != consumer->replies - 1)
        return error_set(err, "the cursor should be %lld", (long long)consumer->replies);
    if (cursor == consumer->replies && advance(consumer, wait, err) < 0)
        return -1;
    frame_list_append_bytes(&consumer->frames, frames);
    buffer_append_text(&reply->warning, buffer_text(&consumer->mediator.warnings));
    reply->ended = consumer->answer->ended;
    return 0;
}

int consumer_pop_frames(struct consumers *service, struct claim claim, int64_t cursor, int64_t wait,
                        struct buffer *frames, struct consumer_reply *reply, struct error *err)
{
    struct consumer *consumer = enter(service, claim, err);

    return consumer ? leave(consumer, pop_frames(consumer, cursor, wait, frames, reply, err)) : -1;
}

/* Returns 1 with a row in the batch, 0 if none is ready, or -1. */
static int find_row(struct consumer *consumer, int64_t wait, struct error *err)
{
    while (consumer->taken_rows == consumer->batch.rows) {
        if (consumer->taken_frames == consumer->frames.count) {
            if (check_room(consumer, err) < 0)
                return -1;
            frame_list_clear(&consumer->frames);
            consumer->taken_frames = 0;
            gather(consumer, wait);
            if (!consumer->frames.count)
                return consumer->failed ? report_failure(consumer, err) : 0;
        }
        consumer->taken_rows = 0;
        if (batch_load(&consumer->batch, consumer->frames.items[consumer->taken_frames], NULL,
                       err) < 0 ||
            batch_decode_all(&consumer->batch, err) < 0) {
            consumer->batch.rows = 0;
            if (catalog_pass_over(&consumer->mediator.catalog, err) < 0)
                return -1;
        }
        consumer->taken_frames++;
    }
    return 1;
}

static int pop_rows(struct consumer *consumer, int64_t wait, row_taker *take, void *context,
                    struct consumer_reply *reply, struct error *err)
{
    bool took_any = false;
    int status;

    if (consumer->gives_frames)
        return error_set(err,
                         "this consumer has been read with popFrames, and cannot also give rows");
    consumer->gives_rows = true;
    for (; (status = find_row(consumer, took_any ? 0 : wait, err)) > 0 &&
           take(context, &consumer->batch, consumer->taken_rows);
         consumer->taken_rows++)
        took_any = true;
    if (status < 0 && !took_any)
        return -1;
    buffer_append_text(&reply->warning, buffer_text(&consumer->mediator.warnings));
    buffer_clear(&consumer->mediator.warnings);
    reply->ended = status == 0 && consumer->answer->ended;
    return 0;
}

int consumer_pop_rows(struct consumers *service, struct claim claim, int64_t wait, row_taker *take,
                      void *context, struct consumer_reply *reply, struct error *err)
{
    struct consumer *consumer = enter(service, claim, err);

    return consumer ? leave(consumer, pop_rows(consumer, wait, take, context, reply, err)) : -1;
}

int consumer_columns(struct consumers *service, struct claim claim, column_visitor *visit,
                     void *context, struct error *err)
{
    struct consumer *consumer = enter(service, claim, err);

    if (!consumer)
        return -1;
    for (size_t i = 0; consumer->mediator.heading && i < consumer->mediator.heading->column_count;
         i++)
        visit(context, consumer->mediator.heading->columns[i].name,
              consumer->mediator.types.items[i]);
    return leave(consumer, 0);
}

enum action { ASK, ABORT, CLOSE };

/* None of these waits for a pop that is under way. Returns whether it has aborted, or -1. */
static int act(struct consumers *service, struct claim claim, enum action action, struct error *err)
{
    struct consumer *consumer = (struct consumer *)resources_use(&service->all, claim, err);

    if (!consumer)
        return -1;
    if (action != ASK)
        abort_query(consumer);
    if (action == CLOSE)
        resources_remove(&service->all, &consumer->resource);

    bool aborted = is_aborted(consumer);
    resource_release(&consumer->resource);
    return aborted;
}

int consumer_abort(struct consumers *service, struct claim claim, struct error *err)
{
    return act(service, claim, ABORT, err) < 0 ? -1 : 0;
}

int consumer_has_aborted(struct consumers *service, struct claim claim, struct error *err)
{
    return act(service, claim, ASK, err);
}

int consumer_close(struct consumers *service, struct claim claim, struct error *err)
{
    return act(service, claim, CLOSE, err) < 0 ? -1 : 0;
}
