#include "consumer/subscription.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "consumer/far_feeds.h"
#include "consumer/topic.h"
#include "producer/store.h"

#include <stdio.h>

/* How far apart the copies of a row may come in a directed query. */
#define REMEMBERED_ROWS ((size_t)64 << 20)

/* One topic, and how it finds its producers. The interest keeps the definition that it began with.
 */
struct strand {
    struct subscription *subscription;
    struct topic topic;
    struct interest interest;
    struct condition *where;
    struct seen seen;
    struct seen far_seen; /* another server that restarts gives its named stores again */
    struct sieve far_sieve;
    struct map positions; /* the last serial read of each named store, which may be opened again */
};

/* One producer's rows for one topic. */
struct feed {
    struct store_reader reader; /* first, because the inbox gives that */
    struct strand *strand;
    int64_t archive_id;
    struct list link;
};

struct subscription {
    struct answer answer;
    struct mediator *mediator;
    struct inbox inbox;
    atomic_bool incomplete, lost_producer;
    pthread_mutex_t lock; /* guards the feeds, which the registry's visits add to */
    struct list feeds;
    struct far_feeds far;
    size_t strand_count;
    struct strand strands[];
};

static struct ration *ration_for(const struct subscription *self)
{
    return self->mediator->terms.caller->ration;
}

static void open_feed(void *context, const struct registration *registration)
{
    struct strand *strand = context;
    struct subscription *self = strand->subscription;

    if (!mediator_chooses(self->mediator, registration))
        return;

    struct feed *feed = ration_allows(ration_for(self), GOOD_QUERY_MEMORY, sizeof *feed)
                            ? malloc(sizeof *feed)
                            : NULL;
    pthread_mutex_lock(&self->lock);
    if (feed && inbox_reserve(&self->inbox)) {
        *feed = (struct feed){.reader.inbox = &self->inbox,
                              .strand = strand,
                              .archive_id = store_archive_id(registration->store)};
        ration_add(ration_for(self), GOOD_QUERY_MEMORY, sizeof *feed);
        list_append(&self->feeds, &feed->link);
        store_open_reader(registration->store, &feed->reader, self->mediator->cut_off);
        if (feed->reader.incomplete)
            self->incomplete = true;
    } else {
        free(feed);
        self->lost_producer = true;
    }
    pthread_mutex_unlock(&self->lock);
}

static void close_feed(struct subscription *self, struct feed *feed)
{
    pthread_mutex_lock(&self->lock);
    list_remove(&feed->link);
    inbox_release(&self->inbox);
    pthread_mutex_unlock(&self->lock);
    store_close_reader(&feed->reader);
    ration_add(ration_for(self), GOOD_QUERY_MEMORY, -(ptrdiff_t)sizeof *feed);
    free(feed);
}

static void free_answer(struct answer *answer)
{
    struct subscription *self = (struct subscription *)answer;

    far_feeds_free(&self->far);
    for (struct strand *strand = self->strands; strand < self->strands + self->strand_count;
         strand++) {
        registry_unsubscribe(self->mediator->registry, &strand->interest);
        relation_release(strand->interest.relation);
        condition_free(strand->where);
        topic_free(&strand->topic);
        seen_free(&strand->seen);
        seen_free(&strand->far_seen);
        sieve_free(&strand->far_sieve);
        map_free(&strand->positions);
    }
    LIST_EACH (struct feed, feed, &self->feeds, link)
        close_feed(self, feed);
    inbox_free(&self->inbox);
    free(self);
}

static void warn_of_gap(struct subscription *self, const struct strand *strand, size_t rows)
{
    char warning[TABLE_FULL_NAME_SIZE + 100];

    snprintf(warning, sizeof warning, "%zu rows of %s expired before this consumer read them", rows,
             strand->interest.relation->table.full_name);
    mediator_warn(self->mediator, warning);
}

static int deliver(struct strand *strand, int64_t archive_id, struct store_news news,
                   frame_list *out, struct error *err)
{
    int64_t *position = archive_id ? map_obtain(&strand->positions, &archive_id, sizeof archive_id,
                                                sizeof *position)
                                   : NULL;

    if (archive_id && !position)
        return error_no_memory(err);
    if (position && news.serial <= *position)
        return 0;
    if (position)
        *position = news.serial;
    return topic_follow_schema(&strand->topic, err) < 0
               ? -1
               : topic_filter(&strand->topic, news.frame, out, err);
}

static int read_feed(struct subscription *self, struct feed *feed, frame_list *out,
                     struct error *err)
{
    struct store_news news;
    int status = store_read(&feed->reader, &news, err);

    if (news.missed_rows)
        warn_of_gap(self, feed->strand, news.missed_rows);
    if (status == 0)
        close_feed(self, feed);
    else if (news.frame && news.time > self->mediator->stop_time)
        self->answer.ended = true; /* the inbox gives frames in the order that they came */
    else if (news.frame)
        status = deliver(feed->strand, feed->archive_id, news, out, err);
    frame_release(news.frame);
    return status < 0 ? -1 : !self->answer.ended;
}

static int deliver_far(struct strand *strand, struct frame *frame, frame_list *out,
                       struct error *err)
{
    struct frame *unseen;
    int status = table_names_equal(frame->label.table, strand->far_sieve.table->full_name)
                     ? sieve_frame(&strand->far_sieve, frame, &unseen, err)
                     : 0;

    if (status <= 0)
        return status < 0 ? catalog_pass_over(&strand->subscription->mediator->catalog, err) : 0;
    status = deliver(strand, 0, (struct store_news){.frame = unseen}, out, err);
    frame_release(unseen);
    return status;
}

/* Once the query has stopped, the feed gives what it has and no more. */
static int read_far_feed(struct subscription *self, struct far_feed *feed, bool stopped,
                         frame_list *out, struct error *err)
{
    frame_list frames = {0};
    int status = feed->has_ended
                     ? 0
                     : fetch_take(feed->fetch, &frames, feed->matters ? self->mediator : NULL, err);

    feed->has_ended = stopped;
    for (size_t i = 0; i < frames.count; i++)
        for (size_t k = 0; status >= 0 && k < self->strand_count; k++)
            status = deliver_far(&self->strands[k], frames.items[i], out, err);
    frame_list_free(&frames);
    return status < 0 ? -1 : 1;
}

static int read_rows(struct answer *answer, int64_t deadline, frame_list *out, struct error *err)
{
    struct subscription *self = (struct subscription *)answer;
    int64_t stop_time = self->mediator->stop_time;
    bool stopped = stop_time != INT64_MAX && clock_monotonic() >= stop_time;

    if (self->lost_producer)
        return error_temporary(err, "out of memory for one of the query's producers");
    if (atomic_exchange(&self->incomplete, false))
        mediator_warn(self->mediator, WARNING_INCOMPLETE);

    bool is_cut_short = mediator_has_peers(self->mediator) && deadline > clock_monotonic() + SECOND;
    void *feed = inbox_take(&self->inbox,
                            MIN(is_cut_short ? clock_monotonic() + SECOND : deadline, stop_time));
    if (far_feeds_review(&self->far, false, err) < 0)
        return -1;
    if (feed)
        return far_feeds_own(&self->far, feed) ? read_far_feed(self, feed, stopped, out, err)
                                               : read_feed(self, feed, out, err);
    for (size_t i = 0; i < self->strand_count; i++)
        if (topic_follow_schema(&self->strands[i].topic, err) < 0)
            return -1;
    answer->ended = stopped;
    return !stopped && (is_cut_short || clock_monotonic() >= self->mediator->stop_time);
}

static void interrupt(struct answer *answer)
{
    inbox_shut(&((struct subscription *)answer)->inbox);
}

static struct subscription *create(struct mediator *mediator, size_t count, struct error *err)
{
    struct subscription *self = calloc(1, sizeof *self + count * sizeof *self->strands);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct subscription){{read_rows, interrupt, free_answer, false},
                                  mediator,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .strand_count = count};
    self->far = (struct far_feeds){mediator, .inbox = &self->inbox};
    inbox_init(&self->inbox);
    list_init(&self->feeds);
    for (struct strand *strand = self->strands; strand < self->strands + count; strand++) {
        strand->subscription = self;
        strand->seen.max_rows = strand->far_seen.max_rows = REMEMBERED_ROWS;
        strand->topic =
            (struct topic){mediator, strand == self->strands,
                           .seen = mediator->terms.endpoint_count > 1 ? &strand->seen : NULL};
    }
    return self;
}

/* The topic's own conditions change with the schema, while the registry may be reading these. */
static int subscribe(struct strand *strand, struct error *err)
{
    const struct topic *topic = &strand->topic;
    const struct relation *relation = topic->access.relation;
    struct mediator *mediator = topic->mediator;

    strand->where =
        condition_of_demands(topic->filter ? filter_condition(topic->filter) : topic->access.where,
                             &relation->table, false);
    strand->interest =
        (struct interest){relation_share(relation), strand->where, open_feed, strand, {0}};
    strand->far_sieve = (struct sieve){&relation->base->table, .seen = &strand->far_seen};
    if (!ARRAY_PUSH(strand->subscription->far.wishes, (struct far_wish){relation, strand->where}))
        return error_no_memory(err);
    mediator_survey(mediator, relation, strand->where);
    return registry_subscribe(mediator->registry, &strand->interest, err);
}

static struct answer *finish_opening(struct subscription *self, bool failed, struct error *err)
{
    if (!self || (!failed && far_feeds_review(&self->far, true, err) == 0))
        return (struct answer *)self;
    free_answer(&self->answer);
    return NULL;
}

struct answer *subscription_open(struct mediator *mediator, const char *const *selects,
                                 size_t count, struct error *err)
{
    struct subscription *self = create(mediator, count, err);
    bool failed = !self;

    for (size_t i = 0; !failed && i < count; i++)
        failed = topic_open_select(&self->strands[i].topic, selects[i], err) < 0 ||
                 subscribe(&self->strands[i], err) < 0;
    return finish_opening(self, failed, err);
}

struct answer *subscription_open_whole(struct mediator *mediator,
                                       const struct relation *const *relations,
                                       const char *const *predicates, size_t count,
                                       struct error *err)
{
    struct subscription *self = create(mediator, count, err);
    bool failed = !self;

    for (size_t i = 0; !failed && i < count; i++)
        failed = topic_open_whole(&self->strands[i].topic, relations[i], predicates[i], err) < 0 ||
                 subscribe(&self->strands[i], err) < 0;
    return finish_opening(self, failed, err);
}

struct subscriber_info subscription_describe(const struct interest *interest)
{
    const struct topic *topic = &((const struct strand *)interest->context)->topic;

    return (struct subscriber_info){topic->mediator->terms.caller,
                                    !topic->select && !topic->mediator->terms.peer.asks,
                                    topic->select ? topic->select : topic->predicate};
}
