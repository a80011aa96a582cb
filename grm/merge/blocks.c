#include "grm/merge/blocks.h"

/* The processes that are inside one collective call now. */
struct gathering {
    int64_t last_arrival;
    const struct trace_thread *last;
    uint64_t last_note;
    size_t inside;
};

static bool join_gathering(struct blocks *blocks, struct block *block, const struct event *event,
                           uint64_t note)
{
    block->collective.comm = event_integer(event, Event_Comm);
    block->collective.root = event_integer(event, Event_Peer);

    int64_t key[] = {event->thread->process->world, block->collective.comm,
                     block->collective.number};
    struct gathering *gathering =
        map_obtain(&blocks->gatherings, key, sizeof key, sizeof *gathering);
    if (!gathering)
        return false;
    gathering->last_arrival = event->time;
    gathering->last = event->thread;
    gathering->last_note = note;
    gathering->inside++;
    block->collective.gathering = gathering;
    return true;
}

/* A call waited until the last of those that arrived before it returned. */
static void leave_gathering(struct blocks *blocks, struct block *block)
{
    struct gathering *gathering = block->collective.gathering;

    block->collective.wait = MAX(MIN(gathering->last_arrival, block->end) - block->start, 0);
    block->collective.last = gathering->last;
    block->collective.last_note = gathering->last_note;
    if (!--gathering->inside)
        map_remove(&blocks->gatherings, gathering);
}

static bool begin(struct blocks *blocks, block_stack *stack, const struct event *event,
                  uint64_t note)
{
    if (!ARRAY_RESERVE(*stack, stack->count + 1))
        return false;

    struct block *block = &stack->items[stack->count];
    block->thread = event->thread;
    block->name = event->name;
    block->site = event->site;
    block->rank = event_rank(event);
    block->depth = (int64_t)stack->count++;
    block->start = event->time;
    block->inner = block->outside = 0;
    block->calls = 1;
    block->bytes = event_integer(event, Event_Bytes);
    block->collective.number = event_integer(event, Event_Request);
    block->collective.gathering = NULL;
    return block->collective.number == NONE || join_gathering(blocks, block, event, note);
}

static bool end(struct blocks *blocks, block_stack *stack, int64_t time, bool open)
{
    struct block *block = &stack->items[--stack->count];

    block->end = MAX(time, block->start);
    block->open = open;
    if (block->rank == NONE)
        block->rank = block->thread->process->rank;
    if (stack->count)
        block[-1].inner += block->end - block->start - block->outside;
    if (block->collective.gathering)
        leave_gathering(blocks, block);
    return !blocks->emit || blocks->emit(blocks->context, block);
}

bool blocks_add(struct blocks *blocks, const struct event *event, uint64_t note)
{
    if (!ARRAY_RESERVE(blocks->stacks, event->thread->index + 1))
        return false;
    blocks->stacks.count = MAX(blocks->stacks.count, event->thread->index + 1);

    block_stack *stack = &blocks->stacks.items[event->thread->index];
    if (event->kind == EVENT_BEGIN)
        return begin(blocks, stack, event, note);
    if (event->kind == EVENT_END && stack->count) {
        struct block *block = &stack->items[stack->count - 1];

        block->calls = event_count(event, 1);
        block->outside =
            MIN(MAX(event_integer(event, Event_OutsideNs), 0), event->time - block->start);
        return end(blocks, stack, event->time, false);
    }
    if (stack->count)
        stack->items[stack->count - 1].inner += event_held(event);
    blocks->stray_ends += event->kind == EVENT_END;
    /* Their ends may be among the lost. */
    while (event->kind == EVENT_LOST && stack->count)
        if (!end(blocks, stack, event->time, true))
            return false;
    return true;
}

bool blocks_finish_one(struct blocks *blocks, bool *ended)
{
    while (blocks->stacks.count && !blocks->stacks.items[blocks->stacks.count - 1].count)
        blocks->stacks.count--;
    *ended = !blocks->stacks.count;
    if (*ended) {
        if (blocks->stray_ends && blocks->emit)
            trace_warn(blocks->trace, "%zu end events had no begin, and make no block",
                       blocks->stray_ends);
        return true;
    }

    block_stack *stack = &blocks->stacks.items[blocks->stacks.count - 1];
    return end(blocks, stack, trace_last_news_of(blocks->trace, stack->items[0].thread->process),
               true);
}

void blocks_free(struct blocks *blocks)
{
    for (size_t i = 0; i < blocks->stacks.capacity; i++)
        free(blocks->stacks.items[i].items);
    free(blocks->stacks.items);
    map_free(&blocks->gatherings);
}
