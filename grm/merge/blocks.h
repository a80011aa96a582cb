/* Pairs each thread's begin and end events into blocks, and sees who waited in a collective. */
#pragma once

#include "grm/merge/merge.h"

struct block {
    const struct trace_thread *thread;
    const struct name *name, *site;
    int64_t rank, depth, start, end;
    int64_t inner;   /* time in the blocks inside it, or held for a collection */
    int64_t outside; /* of folded polls: time that the program spent between them */
    int64_t calls, bytes;
    bool open; /* it never ended */
    struct {
        int64_t number; /* NONE in any other block, which leaves the rest unset */
        int64_t comm, root, wait;
        const struct trace_thread *last; /* to arrive, and the note of its begin */
        uint64_t last_note;
        struct gathering *gathering;
    } collective;
};

typedef ARRAY(struct block) block_stack;

/* Start with it zeroed but for the first three. */
struct blocks {
    struct trace *trace;
    bool (*emit)(void *context,
                 const struct block *block); /* false if memory ran out; may be NULL */
    void *context;
    ARRAY(block_stack) stacks; /* the open blocks, by thread index */
    struct map gatherings;
    size_t stray_ends;
};

/* These two return false if memory ran out. */
bool blocks_add(struct blocks *blocks, const struct event *event, uint64_t note);
/* Ends one of the blocks that are open when the trace ends. Sets *ended once there is none. */
bool blocks_finish_one(struct blocks *blocks, bool *ended);
void blocks_free(struct blocks *blocks);

/* NULL outside any block. */
static inline const struct block *blocks_innermost(const struct blocks *blocks,
                                                   const struct trace_thread *thread)
{
    const block_stack *stack = &blocks->stacks.items[thread->index];

    return stack->count ? &stack->items[stack->count - 1] : NULL;
}

PREFETCHES void blocks_prepare(const struct blocks *blocks, const struct trace_thread *thread)
{
    if (thread->index < blocks->stacks.count && blocks_innermost(blocks, thread))
        prefetch(blocks_innermost(blocks, thread), sizeof(struct block));
}
