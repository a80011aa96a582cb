#include "consumer/subscription.h"

#include "common/db/filter.h"
#include "producer/producer.h"

#include <stdio.h>

/* One SELECT. */
struct topic {
    struct subscription *subscription;
    struct filter *filter;
    struct interest interest;
};

/* One SELECT at one producer. */
struct feed {
    struct store_reader reader;
    struct filter *filter;
    struct list link;
};

struct subscription {
    struct mediator *mediator;
    ARRAY(struct topic *) topics;
    struct inbox inbox;
    pthread_mutex_t lock; /* guards the feeds, which a new producer's thread adds to */
    struct list feeds;
    size_t feed_count;
    atomic_bool incomplete, lost_producer;
};

struct subscription *subscription_create(struct mediator *mediator, struct error *err)
{
    struct subscription *subscription = malloc(sizeof *subscription);

    if (!subscription) {
        error_no_memory(err);
        return NULL;
    }
    *subscription = (struct subscription){.mediator = mediator, .lock = PTHREAD_MUTEX_INITIALIZER};
    inbox_init(&subscription->inbox);
    list_init(&subscription->feeds);
    return subscription;
}

static void open_feed(void *context, const struct registration *registration)
{
    struct topic *topic = context;
    struct subscription *subscription = topic->subscription;
    struct feed *feed = malloc(sizeof *feed);

    pthread_mutex_lock(&subscription->lock);
    if (feed && inbox_reserve(&subscription->inbox, subscription->feed_count + 1)) {
        *feed = (struct feed){.reader.inbox = &subscription->inbox, .filter = topic->filter};
        list_append(&subscription->feeds, &feed->link);
        subscription->feed_count++;
        store_open_reader(producer_store(registration), &feed->reader,
                          subscription->mediator->since);
        if (feed->reader.incomplete)
            subscription->incomplete = true;
    } else {
        free(feed);
        subscription->lost_producer = true;
    }
    pthread_mutex_unlock(&subscription->lock);
}

static void close_feed(struct subscription *subscription, struct feed *feed)
{
    pthread_mutex_lock(&subscription->lock);
    list_remove(&feed->link);
    subscription->feed_count--;
    pthread_mutex_unlock(&subscription->lock);
    store_close_reader(&feed->reader);
    free(feed);
}

void subscription_destroy(struct subscription *subscription)
{
    if (!subscription)
        return;
    for (size_t i = 0; i < subscription->topics.count; i++) {
        struct topic *topic = subscription->topics.items[i];

        registry_unsubscribe(subscription->mediator->registry, &topic->interest);
        filter_close(topic->filter);
        free(topic);
    }
    LIST_EACH (struct feed, feed, &subscription->feeds, link)
        close_feed(subscription, feed);
    free(subscription->topics.items);
    inbox_free(&subscription->inbox);
    free(subscription);
}

int subscription_add(struct subscription *subscription, const char *sql, frame_list *headings,
                     struct error *err)
{
    struct topic *topic = calloc(1, sizeof *topic);

    if (!topic || !ARRAY_PUSH(subscription->topics, topic)) {
        free(topic);
        return error_no_memory(err);
    }
    topic->subscription = subscription;
    topic->filter = filter_open(sql, &subscription->mediator->catalog, err);
    if (!topic->filter || frame_list_add(headings, filter_heading(topic->filter, err), err) < 0)
        return -1;
    topic->interest = (struct interest){.table = filter_table(topic->filter),
                                        .where = filter_condition(topic->filter),
                                        .visit = open_feed,
                                        .context = topic};
    return registry_subscribe(subscription->mediator->registry, &topic->interest, err);
}

static void warn_of_gap(struct subscription *subscription, const struct feed *feed, size_t rows)
{
    char warning[TABLE_FULL_NAME_SIZE + 100];

    snprintf(warning, sizeof warning, "%zu rows of %s expired before this consumer read them", rows,
             filter_table(feed->filter)->full_name);
    mediator_warn(subscription->mediator, warning);
}

int subscription_read(struct subscription *subscription, int64_t deadline, frame_list *out,
                      struct error *err)
{
    if (subscription->lost_producer)
        return error_temporary(err, "out of memory for one of the query's producers");
    if (atomic_exchange(&subscription->incomplete, false))
        mediator_warn(subscription->mediator, WARNING_INCOMPLETE);

    struct feed *feed = inbox_take(&subscription->inbox, deadline);
    if (!feed)
        return 0;

    struct frame *frame;
    size_t missed_rows = 0;
    int status = store_read(&feed->reader, &frame, &missed_rows, err);
    if (missed_rows)
        warn_of_gap(subscription, feed, missed_rows);
    if (status == 0)
        close_feed(subscription, feed);
    else if (frame)
        status = filter_frame(feed->filter, frame, out, err);
    frame_release(frame);
    return status < 0 ? -1 : 1;
}

void subscription_interrupt(struct subscription *subscription)
{
    inbox_shut(&subscription->inbox);
}
