/* The room that all of a server's memory stores share. Frames past the memory budget move to
 * nameless files. Any thread may call these, but each stored frame is its store's to guard. */
#pragma once

#include "common/base/list.h"
#include "common/table/frame.h"

#include <pthread.h>

/* In bytes. */
struct storage_limits {
    size_t memory;
    size_t history; /* of one store: older rows go once every consumer has read them */
};

/* Start with it zeroed but for `limits`, `folder`, the locks and the list. */
struct storage {
    struct storage_limits limits;
    const char *folder;
    atomic_size_t in_memory;
    _Atomic int64_t arrivals;
    pthread_mutex_t lock;        /* guards the segments */
    struct segment *filling[64]; /* by the order of magnitude of the frames' retention */
    pthread_mutex_t ended_lock;  /* taken after a store's */
    struct list ended;           /* the stores that only their readers keep */
};

struct stored_frame {
    struct frame *frame; /* NULL once it is on disk */
    struct segment *segment;
    uint32_t offset, size;
};

/* What a frame of this size counts for, with its bookkeeping. */
static inline size_t storage_cost(size_t size)
{
    return size + 128;
}

/* Shares `frame`. */
struct stored_frame storage_keep(struct storage *storage, struct frame *frame);
int storage_spill(struct storage *storage, struct stored_frame *stored, int64_t retention,
                  struct error *err);
/* The caller releases the result. */
struct frame *storage_fetch(const struct stored_frame *stored, struct error *err);
void storage_drop(struct storage *storage, struct stored_frame *stored);
