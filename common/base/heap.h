/* A priority queue, least first. A zeroed one is empty; release it with free(heap.items). */
#pragma once

#include "common/base/array.h"

#include <stdint.h>

struct heap_item {
    int64_t key;
    uint64_t tie; /* decides between equal keys */
    void *data;
};

typedef ARRAY(struct heap_item) heap;

static inline bool heap_before(const struct heap_item *a, const struct heap_item *b)
{
    /* As one number, they are compared without a branch. */
    return (__int128)((unsigned __int128)a->key << 64 | a->tie) <
           (__int128)((unsigned __int128)b->key << 64 | b->tie);
}

/* False if memory ran out, which ARRAY_RESERVE can rule out beforehand. */
bool heap_push(heap *queue, struct heap_item item);
struct heap_item heap_pop(heap *queue);
/* Restores the order after the first item's key has grown. */
void heap_sink_first(heap *queue);
