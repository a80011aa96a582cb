/* The rows that each kind of record makes. These run for every event, so they are inline in
 * thread.c, their only user. */
#pragma once

#include "common/base/clock.h"
#include "grm/monitor/points.h"
#include "grm/monitor/thread.h"

/* A longer pause between two failed polls is computation, and is left out of their blocks. */
#define POLL_GAP (10 * MICROSECOND)

enum { MAX_DEPTH = 1 << 16 };

#define INLINE static inline __attribute__((always_inline))

INLINE int64_t thread_convert(struct thread *thread, uint64_t ticks)
{
    if (__builtin_expect(!stretch_holds(&thread->stretch, ticks), 0))
        thread->stretch =
            timebase_find(thread->process->timebase, thread->process->fixed.uses_counter, ticks);
    return stretch_convert(&thread->stretch, ticks);
}

/* A thread's time never runs backwards. */
INLINE void thread_advance(struct thread *thread, int64_t time)
{
    thread->time = MAX(thread->time, time);
}

INLINE struct point *point_of(const struct process *process, struct record record)
{
    uint32_t number = record.what >> RECORD_POINT_SHIFT;

    return number < process->points.count ? process->points.items[number]
                                          : &process->output->nowhere;
}

INLINE struct point *innermost(const struct thread *thread)
{
    return thread->stack.count && !thread->too_deep
               ? thread->stack.items[thread->stack.count - 1].point
               : &thread->process->output->nowhere;
}

INLINE size_t add_coded_row(struct output *output, const struct thread *thread, int32_t code)
{
    size_t row = output->events->rows++;

    output->events->pattern_codes.items[row] = (uint16_t)code;
    output->events->columns.items[Event_TimeNs].words[row] = thread->time;
    return row;
}

INLINE size_t add_row(struct output *output, const struct thread *thread, enum event_kind kind,
                      struct point *point)
{
    struct memo *code = &point->patterns[kind];

    if (__builtin_expect(code->frame == output->frame, 1))
        return add_coded_row(output, thread, code->value);
    output_add_pattern(output, (struct pattern){point, point, .kind = kind}, false, code);
    return add_coded_row(output, thread, 0);
}

INLINE struct pattern_slot *slot_of(struct output *output, const struct pattern *pattern)
{
    uint64_t sum = (uintptr_t)pattern->named + pattern->kind + ((uint64_t)pattern->peer << 12) +
                   ((uint64_t)pattern->tag << 23) + ((uint64_t)pattern->bytes << 33) +
                   pattern->comm;

    return &output->slots[sum * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PATTERN_SLOT_BITS)];
}

INLINE bool patterns_equal(const struct pattern *a, const struct pattern *b)
{
    return a->named == b->named && a->sited == b->sited && a->peer == b->peer && a->tag == b->tag &&
           a->comm == b->comm && a->kind == b->kind && a->bytes == b->bytes;
}

/* The row has the name of the block that it is in, and its site too for want of its own. */
INLINE void add_envelope_row(struct output *output, const struct thread *thread,
                             enum event_kind kind, struct point *block, struct point *point,
                             const struct message_record *message)
{
    struct pattern pattern = {block,
                              point->site ? point : block,
                              message->record.small,
                              message->tag,
                              message->comm,
                              kind,
                              message->bytes};
    struct pattern_slot *slot = slot_of(output, &pattern);
    int32_t code = slot->code.value;

    if (__builtin_expect(
            slot->code.frame != output->frame || !patterns_equal(&slot->pattern, &pattern), 0)) {
        slot->pattern = pattern;
        output_add_pattern(output, slot->pattern, true, &slot->code);
        code = 0;
    }

    size_t row = add_coded_row(output, thread, code);
    if (message->request >= 0)
        output_put(output, Event_Request, row, message->request);
}

INLINE void put_real(struct output *output, size_t row, double real)
{
    if (!__builtin_isnan(real))
        output_put(output, Event_Value, row, word_from_real(real));
}

INLINE void push_block(struct thread *thread, struct point *point)
{
    if (thread->too_deep || thread->stack.count == MAX_DEPTH ||
        !ARRAY_PUSH(thread->stack, (struct open_block){point, thread->time, thread->hidden}))
        thread->too_deep++;
    else
        thread->hidden = 0;
}

INLINE void add_begin(struct output *output, struct thread *thread, struct point *point)
{
    push_block(thread, point);
    add_row(output, thread, EVENT_BEGIN, point);
}

/* The process stops recording a dropped function once it sees its bit. */
INLINE void begin_unless_hidden(struct output *output, struct thread *thread, struct point *point,
                                struct record record)
{
    uint32_t number = record.what >> RECORD_POINT_SHIFT;

    if (__builtin_expect(point->treatment != POINT_DROPPED && !(record.what & RECORD_HIDDEN), 1) ||
        thread->too_deep) {
        add_begin(output, thread, point);
        return;
    }
    thread->hidden++;
    if (point->treatment == POINT_DROPPED && number < MUTABLE_POINTS)
        arena_muted(thread->process->shared)[number / 8] |= 1 << number % 8;
}

INLINE size_t add_end(struct output *output, struct thread *thread)
{
    struct point *point = innermost(thread);
    size_t row = add_row(output, thread, EVENT_END, point);

    if (thread->too_deep) {
        thread->too_deep--;
    } else if (thread->stack.count) {
        const struct open_block *block = &thread->stack.items[--thread->stack.count];

        thread->hidden = block->hidden_outside;
        if (point->treatment == POINT_WATCHED) {
            point->time_spent += thread->time - block->start;
            if (++point->calls == FREQUENT_CALLS)
                point_review(output, point, thread->time);
        }
    }
    return row;
}

static inline void end_polls(struct output *output, struct thread *thread)
{
    thread_advance(thread, thread->polls.end);

    size_t row = add_end(output, thread);
    put_real(output, row, (double)thread->polls.count);
    if (thread->polls.outside)
        output_put(output, Event_OutsideNs, row, thread->polls.outside);
    thread->polls.count = 0;
}

INLINE void add_poll(struct output *output, struct thread *thread, struct record record)
{
    int64_t end = thread_convert(thread, record.ticks);
    int64_t start = end - stretch_scale(&thread->stretch, (uint32_t)record.small);

    if (thread->polls.count && start - thread->polls.end > POLL_GAP)
        end_polls(output, thread);
    if (thread->polls.count++) {
        thread->polls.outside += MAX(start - thread->polls.end, 0);
    } else {
        thread_advance(thread, thread_convert(thread, record.ticks - (uint32_t)record.small));
        add_begin(output, thread, point_of(thread->process, record));
        thread->polls.outside = 0;
    }
    thread->polls.end = end;
}

INLINE void keep_balance(struct process *process, enum event_kind kind,
                         const struct message_record *message)
{
    int32_t peer = message->record.small, own = process->rank;

    if (kind == EVENT_SEND)
        process->balance += channel_weight(
            (struct channel){process->world, message->comm, own, peer, message->tag});
    else if (kind == EVENT_RECEIVE)
        process->balance -= channel_weight(
            (struct channel){process->world, message->comm, peer, own, message->tag});
    else if (kind == EVENT_CANCEL && message->bytes >= 0 && peer != RECORD_NONE &&
             message->tag != RECORD_NONE) /* of a send */
        process->balance -= channel_weight(
            (struct channel){process->world, message->comm, own, peer, message->tag});
}

INLINE void add_message(struct output *output, struct thread *thread, enum event_kind kind,
                        struct point *point, const struct message_record *message)
{
    if (message->record.what & RECORD_OPENS)
        add_begin(output, thread, point);
    add_envelope_row(output, thread, kind, innermost(thread), point, message);
    keep_balance(thread->process, kind, message);
    if (message->record.what & RECORD_CLOSES)
        add_end(output, thread);
}

/* Which blocks were open is no longer known. */
static inline void add_loss(struct output *output, struct thread *thread, uint64_t count)
{
    put_real(output, add_row(output, thread, EVENT_LOST, &output->nowhere), (double)count);
    thread->process->lost += count;
    thread->stack.count = thread->too_deep = thread->hidden = 0;
}
