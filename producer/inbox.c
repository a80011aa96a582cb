#include "producer/inbox.h"

#include "common/base/clock.h"

void inbox_init(struct inbox *inbox)
{
    *inbox = (struct inbox){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void inbox_free(struct inbox *inbox)
{
    free(inbox->ready.items);
}

bool inbox_reserve(struct inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    bool reserved = ARRAY_RESERVE(inbox->ready, inbox->readers + 1);

    inbox->readers += reserved;
    pthread_mutex_unlock(&inbox->lock);
    return reserved;
}

void inbox_release(struct inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    inbox->readers--;
    pthread_mutex_unlock(&inbox->lock);
}

void inbox_post(struct inbox *inbox, int64_t arrival, void *reader)
{
    pthread_mutex_lock(&inbox->lock);
    heap_push(&inbox->ready, (struct heap_item){.key = arrival, .data = reader});
    pthread_mutex_unlock(&inbox->lock);
    pthread_cond_signal(&inbox->changed);
}

void *inbox_take(struct inbox *inbox, int64_t deadline)
{
    struct timespec until = clock_timespec(deadline);
    bool waiting = deadline > 0;

    pthread_mutex_lock(&inbox->lock);
    while (waiting && !inbox->ready.count && !inbox->shut)
        waiting = !pthread_cond_clockwait(&inbox->changed, &inbox->lock, CLOCK_MONOTONIC, &until);

    void *reader = inbox->ready.count ? heap_pop(&inbox->ready).data : NULL;
    pthread_mutex_unlock(&inbox->lock);
    return reader;
}

void inbox_shut(struct inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    inbox->shut = true;
    pthread_mutex_unlock(&inbox->lock);
    pthread_cond_broadcast(&inbox->changed);
}
