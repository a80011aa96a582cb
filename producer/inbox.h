/* Where a continuous consumer waits. It holds the readers that have something to read, in the
 * order that their frames arrived. Its lock is always the last one taken. */
#pragma once

#include "common/base/heap.h"

#include <pthread.h>

struct inbox {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    heap ready;
    size_t readers;
    bool shut;
};

void inbox_init(struct inbox *inbox);
void inbox_free(struct inbox *inbox);

/* Makes room for one more reader, so that inbox_post() cannot fail; and gives that up again. */
bool inbox_reserve(struct inbox *inbox);
void inbox_release(struct inbox *inbox);
/* A reader is in the inbox at most once. */
void inbox_post(struct inbox *inbox, int64_t arrival, void *reader);
/* Waits until the monotonic `deadline` at most. Returns NULL if no reader is ready. */
void *inbox_take(struct inbox *inbox, int64_t deadline);
/* From now on nobody waits. */
void inbox_shut(struct inbox *inbox);
