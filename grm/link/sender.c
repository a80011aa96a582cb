#include "grm/link/sender.h"

#include "common/base/number.h"

#include <sys/eventfd.h>

#define REQUEST_SIZE MIB
#define LEAST_RETRY_PAUSE (50 * MILLISECOND)
#define MAX_RETRY_PAUSE (5 * SECOND)
/* Drift needs a long base more than it needs many samples, and 10,000 hosts may be asking. */
#define LEAST_SAMPLE_PAUSE (100 * MILLISECOND)
#define MAX_SAMPLE_PAUSE (10 * SECOND)
enum { FIRST_TRIPS = 12, LATER_TRIPS = 4 };

struct sender {
    struct courier *courier;
    int64_t start, next_sample, retry_pause;
    int64_t taken; /* frames that have gone to the publisher */
};

static int64_t batch_of(const struct frame *frame)
{
    return frame_find_column(frame, BATCH_COLUMN)->min;
}

static int take(struct sender *self, struct frame *frame, struct error *err)
{
    struct publisher *publisher = &self->courier->uplink.publisher;

    if (batch_of(frame) != self->taken)
        return 0;
    if (frame_list_add(&publisher->queue, frame_share(frame), err) < 0)
        return -1;
    publisher->queued_bytes += frame->size;
    self->taken++;
    return 0;
}

static bool wants_more(const struct sender *self)
{
    return self->taken < self->courier->allowed &&
           self->courier->uplink.publisher.queued_bytes < REQUEST_SIZE;
}

/* Needs the lock. The spool may start with frames that were taken before it did. */
static int fill_request(struct sender *self, struct error *err)
{
    struct courier *courier = self->courier;
    int status = 0;

    for (struct frame *frame; status >= 0 && wants_more(self) &&
                              (status = spool_next(&courier->spool, &frame, err)) > 0;) {
        status = take(self, frame, err);
        frame_release(frame);
    }
    for (size_t i = 0; status >= 0 && wants_more(self) && i < courier->queue.count; i++)
        status = take(self, courier->queue.items[i], err);
    if (status >= 0 && self->taken == courier->sent && self->taken < courier->allowed)
        return error_set(err, "the spool is damaged");
    return MIN(status, 0);
}

/* Needs the lock. */
static void note_sent(struct courier *courier, int64_t count)
{
    frame_list *queue = &courier->queue;
    size_t done = 0;

    for (; done < queue->count && batch_of(queue->items[done]) < count; done++) {
        courier->queued_bytes -= queue->items[done]->size;
        frame_release(queue->items[done]);
    }
    if (done)
        memmove((void *)queue->items, (void *)(queue->items + done),
                (queue->count -= done) * sizeof(struct frame *));
    courier->sent = count;
    courier->waiting_since = clock_monotonic();
    if (courier->spool.is_open && count >= courier->spooled)
        spool_close(&courier->spool, true);
}

/* A frame that the server refuses is never dropped: it stays in the spool. */
static int send_request(struct publisher *publisher, struct error *err)
{
    struct buffer body = {0};

    frame_list_append_bytes(&publisher->queue, &body);

    int status =
        remote_call(&publisher->remote,
                    (struct request){.operation = "insertFrames", .frames = &body}, NULL, err);
    if (status == 0)
        publisher_discard(publisher);
    buffer_free(&body);
    return status;
}

/* On request, the clock is sampled only while rows are on their way. */
static bool is_sample_due(const struct sender *self)
{
    const struct courier *courier = self->courier;

    return !ticket_is_local(courier->ticket) && !courier->is_closing &&
           (courier->wants_sample ||
            (clock_monotonic() >= self->next_sample &&
             (courier->ticket->delivery == DELIVER_LIVE || courier->sent < courier->allowed)));
}

/* Called with the lock, which it lets go of while it talks. */
static int take_step(struct sender *self, struct error *err)
{
    struct courier *courier = self->courier;
    struct uplink *uplink = &courier->uplink;
    bool is_first = !uplink->site, samples = is_sample_due(self);
    struct clock_sample sample;

    if (!is_first && fill_request(self, err) < 0)
        return -1;
    pthread_mutex_unlock(&courier->lock);
    bool failed = (is_first && uplink_connect(uplink, err) < 0) ||
                  (samples &&
                   uplink_sample(uplink, is_first ? FIRST_TRIPS : LATER_TRIPS, &sample, err) < 0) ||
                  (uplink->publisher.queue.count && send_request(&uplink->publisher, err) < 0);
    pthread_mutex_lock(&courier->lock);
    if (failed)
        return -1;
    if (samples) {
        int64_t now = clock_monotonic();

        courier->sample = sample;
        courier->has_sample = true;
        courier->wants_sample = false;
        self->next_sample =
            now + MIN(MAX((now - self->start) / 8, LEAST_SAMPLE_PAUSE), MAX_SAMPLE_PAUSE);
    }
    if (self->taken > courier->sent || is_first)
        note_sent(courier, self->taken);
    return 0;
}

static void pause_after_failure(struct sender *self)
{
    int64_t until = clock_monotonic() + self->retry_pause;

    while (!self->courier->is_closing && clock_monotonic() < until)
        courier_wait(self->courier, until);
    self->retry_pause = MIN(self->retry_pause * 3 / 2, MAX_RETRY_PAUSE);
}

void *sender_run(void *context)
{
    struct courier *courier = context;
    struct sender self = {courier, clock_monotonic(), .retry_pause = LEAST_RETRY_PAUSE};

    pthread_mutex_lock(&courier->lock);
    for (bool gave_up = false;
         !gave_up && !(courier->is_closing && courier->sent == courier->sealed);) {
        bool is_last_try = courier->is_closing;
        struct error err;

        if (courier->uplink.site && courier->sent == courier->allowed && !is_sample_due(&self)) {
            int64_t now = clock_monotonic();

            courier_wait(courier,
                         self.next_sample > now ? self.next_sample : now + MAX_SAMPLE_PAUSE);
            continue;
        }
        if ((courier->is_failing = take_step(&self, &err) < 0))
            courier->failure = err;
        courier->has_tried = true;
        courier->is_connected = courier->uplink.site;
        if (courier->wants_bell)
            eventfd_write(courier->bell, 1);
        courier->wants_bell = false;
        pthread_cond_broadcast(&courier->changed);
        if (!courier->is_failing)
            self.retry_pause = LEAST_RETRY_PAUSE;
        else if (!(gave_up = is_last_try))
            pause_after_failure(&self);
    }
    pthread_mutex_unlock(&courier->lock);
    if (courier->uplink.site && !courier->is_failing)
        remote_end(&courier->uplink.publisher.remote, "close", &(struct error){0});
    pthread_mutex_lock(&courier->lock);
    courier->has_closed = true;
    pthread_cond_broadcast(&courier->changed);
    pthread_mutex_unlock(&courier->lock);
    return NULL;
}
