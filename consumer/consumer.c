#include "consumer/consumer.h"

#include "common/base/number.h"
#include "common/db/query.h"
#include "consumer/subscription.h"
#include "producer/resource.h"

/* A reply takes no more frames once it is this large. */
#define REPLY_SIZE (256 * KIB)

struct consumers {
    struct schema *schema;
    struct registry *registry;
    struct resources all;
    atomic_bool stopping;
};

struct consumer {
    struct resource resource;
    struct consumers *service;
    int64_t deadline;
    atomic_bool aborted;
    pthread_mutex_t lock; /* held through a pop; guards what follows */
    struct mediator mediator;
    struct subscription *subscription; /* for continuous queries */
    struct query *query;               /* for the others, until they end */
    frame_list frames;                 /* of the last reply, or the headings */
    int64_t replies;
    bool ended, failed;
    struct error failure;
};

struct consumers *consumers_create(struct schema *schema, struct registry *registry,
                                   struct error *err)
{
    struct consumers *service = malloc(sizeof *service);

    if (!service) {
        error_no_memory(err);
        return NULL;
    }
    *service = (struct consumers){.schema = schema, .registry = registry};
    resources_init(&service->all);
    return service;
}

static void abort_query(struct consumer *consumer)
{
    consumer->aborted = true;
    if (consumer->subscription)
        subscription_interrupt(consumer->subscription);
}

static void sweep_consumer(struct resource *resource, int64_t now)
{
    struct consumer *consumer = (struct consumer *)resource;

    if (now >= consumer->deadline || consumer->service->stopping)
        abort_query(consumer);
    /* A client that is in the middle of a call has not gone away. */
    if (resource_is_abandoned(resource, now) && !pthread_mutex_trylock(&consumer->lock)) {
        pthread_mutex_unlock(&consumer->lock);
        resources_remove(&consumer->service->all, resource);
    }
}

void consumers_sweep(struct consumers *service, int64_t now)
{
    resources_each(&service->all, sweep_consumer, now);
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

static void free_consumer(struct resource *resource)
{
    struct consumer *consumer = (struct consumer *)resource;

    subscription_destroy(consumer->subscription);
    query_close(consumer->query);
    mediator_free(&consumer->mediator);
    frame_list_free(&consumer->frames);
    free(consumer);
}

static int start_query(struct consumer *consumer, struct consumer_request request,
                       struct error *err)
{
    if (request.type != QUERY_CONTINUOUS) {
        if (request.select_count != 1)
            return error_set(err, "only a continuous consumer can have several queries");
        consumer->query = query_open(request.selects[0], &consumer->mediator.catalog, err);
        return consumer->query
                   ? frame_list_add(&consumer->frames, query_heading(consumer->query, err), err)
                   : -1;
    }
    if (!(consumer->subscription = subscription_create(&consumer->mediator, err)))
        return -1;
    for (size_t i = 0; i < request.select_count; i++)
        if (subscription_add(consumer->subscription, request.selects[i], &consumer->frames, err) <
            0)
            return -1;
    return 0;
}

int consumer_create(struct consumers *service, struct consumer_request request, struct error *err)
{
    struct consumer *consumer = malloc(sizeof *consumer);
    int64_t now = clock_monotonic();
    int64_t since = request.interval >= 0              ? now - request.interval
                    : request.type == QUERY_CONTINUOUS ? now
                                                       : INT64_MIN;

    if (!consumer)
        return error_no_memory(err);
    *consumer = (struct consumer){.resource.free = free_consumer,
                                  .service = service,
                                  .deadline = request.timeout ? now + request.timeout : INT64_MAX,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    mediator_init(&consumer->mediator, service->schema, service->registry, request.type, since);
    consumer->mediator.catalog.cancelled = &consumer->aborted;
    if (start_query(consumer, request, err) == 0)
        return resources_add(&service->all, &consumer->resource, err);
    free_consumer(&consumer->resource);
    return -1;
}

/* Adds to consumer->frames. Returns 1 if there may be more at once, 0 if not, or -1. */
static int fetch(struct consumer *consumer, int64_t deadline, struct error *err)
{
    struct frame *frame;

    if (consumer->subscription)
        return subscription_read(consumer->subscription, deadline, &consumer->frames, err);

    int status = query_next(consumer->query, &frame, err);
    consumer->ended = status == 0;
    return status > 0 && frame_list_add(&consumer->frames, frame, err) < 0 ? -1 : status;
}

static void gather(struct consumer *consumer, int64_t wait)
{
    int64_t deadline = MIN(clock_monotonic() + wait, consumer->deadline);
    size_t size = 0, rows = 0, counted = 0;
    int status = 1;

    while (status > 0 && size < REPLY_SIZE && !consumer->aborted && !consumer->service->stopping) {
        status = fetch(consumer, rows ? 0 : deadline, &consumer->failure);
        for (; counted < consumer->frames.count; counted++) {
            size += consumer->frames.items[counted]->size;
            rows += consumer->frames.items[counted]->rows;
        }
    }
    if (!consumer->ended && (consumer->aborted || clock_monotonic() >= consumer->deadline)) {
        consumer->ended = true;
        if (consumer->query)
            mediator_warn(&consumer->mediator, "The query was aborted - results are incomplete");
    } else {
        consumer->failed = status < 0;
    }
    if (consumer->ended || consumer->failed) {
        query_close(consumer->query);
        consumer->query = NULL;
        mediator_release(&consumer->mediator);
    }
}

/* Rows that were gathered before a failure are delivered first. */
static int advance(struct consumer *consumer, int64_t wait, struct error *err)
{
    if (consumer->replies) {
        frame_list_clear(&consumer->frames);
        buffer_clear(&consumer->mediator.warnings);
    }
    if (!consumer->ended && !consumer->failed)
        gather(consumer, wait);
    if (consumer->failed && !consumer->frames.count) {
        *err = consumer->failure;
        return -1;
    }
    consumer->replies++;
    return 0;
}

int consumer_pop(struct consumers *service, int id, int64_t cursor, int64_t wait,
                 struct consumer_reply *reply, struct error *err)
{
    struct consumer *consumer = (struct consumer *)resources_use(&service->all, id, err);
    int status = 0;

    if (!consumer)
        return -1;
    pthread_mutex_lock(&consumer->lock);
    if (cursor == consumer->replies)
        status = advance(consumer, wait, err);
    else if (cursor != consumer->replies - 1)
        status = error_set(err, "the cursor should be %lld", (long long)consumer->replies);
    if (status == 0) {
        frame_list_append_bytes(&consumer->frames, reply->frames);
        buffer_append_text(&reply->warning, buffer_text(&consumer->mediator.warnings));
        reply->ended = consumer->ended;
    }
    consumer->resource.last_used = clock_monotonic();
    pthread_mutex_unlock(&consumer->lock);
    resource_release(&consumer->resource);
    return status;
}

static int end_query(struct consumers *service, int id, bool remove, struct error *err)
{
    struct resource *resource = resources_use(&service->all, id, err);

    if (!resource)
        return -1;
    abort_query((struct consumer *)resource);
    if (remove)
        resources_remove(&service->all, resource);
    resource_release(resource);
    return 0;
}

int consumer_abort(struct consumers *service, int id, struct error *err)
{
    return end_query(service, id, false, err);
}

void consumer_close(struct consumers *service, int id)
{
    struct error unknown;

    end_query(service, id, true, &unknown);
}
