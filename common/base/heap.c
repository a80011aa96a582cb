#include "common/base/heap.h"

bool heap_push(heap *queue, struct heap_item item)
{
    if (!ARRAY_RESERVE(*queue, queue->count + 1))
        return false;

    size_t at = queue->count++;
    for (; at && heap_before(&item, &queue->items[(at - 1) / 2]); at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
    return true;
}

void heap_sink_first(heap *queue)
{
    struct heap_item *items = queue->items, item = items[0];
    size_t at = 0;

    for (size_t child = 1; child < queue->count; at = child, child = 2 * child + 1) {
        if (child + 1 < queue->count)
            child += heap_before(&items[child + 1], &items[child]);
        if (!heap_before(&items[child], &item))
            break;
        items[at] = items[child];
    }
    items[at] = item;
}

struct heap_item heap_pop(heap *queue)
{
    struct heap_item first = queue->items[0];

    queue->items[0] = queue->items[--queue->count];
    heap_sink_first(queue);
    return first;
}
