#include "grm/monitor/thread.h"

#include "grm/monitor/rows.h"
#include "grm/monitor/user_rows.h"

/* How many chunks of one ring a sweep reads, before the other rings have their turn. */
enum { CHUNKS_PER_SWEEP = 64 };

/* How long a thread that was stopped in the middle of an event holds the watermark back. */
#define UNSETTLED_LIMIT (2 * SECOND)

static bool is_in_chunk(const struct process *process, uint64_t offset)
{
    return offset > process->layout.chunks && offset <= process->layout.size && offset % 8 == 0;
}

bool thread_init(struct thread *thread, struct process *process, size_t ring)
{
    *thread = (struct thread){
        .process = process, .ring = (struct ring *)(process->base + process->layout.rings) + ring};

    uint64_t first = *(volatile uint64_t *)&thread->ring->first_chunk;
    thread->tail = first + sizeof(struct chunk);
    return first || thread->ring->head;
}

void thread_free(struct thread *thread)
{
    free(thread->stack.items);
}

/* The flags first: if they are clear, whatever the head does not cover is yet to happen. */
void thread_look(struct thread *thread)
{
    thread->unsettled = thread->ring->held;
    thread->unsettled |= thread->ring->busy;

    size_t head = (uintptr_t)thread->ring->head - thread->process->fixed.address;
    if (head != thread->head || head == thread->tail)
        thread->released_at_head = thread->released;
    thread->head = head;
}

static void begin_rows(struct thread *thread)
{
    thread->first_row = thread->process->output->events->rows;
}

static void end_rows(struct thread *thread)
{
    const struct process *process = thread->process;
    struct builder *events = process->output->events;
    struct builder_column *columns = events->columns.items;
    size_t first = thread->first_row, count = events->rows - first;

    if (!count)
        return;
    builder_put_run(&columns[Event_Process], first, count, process->number);
    if (process->rank != RECORD_NONE)
        builder_put_run(&columns[Event_Rank], first, count, process->rank);
    if (thread->number != RECORD_NONE)
        builder_put_run(&columns[Event_Thread], first, count, thread->number);
    thread->state_changed = thread->process->has_news = true;
    if (builder_full(events))
        output_seal(process->output, TABLE_Event);
    begin_rows(thread);
}

static void switch_thread(struct thread *thread, int32_t number)
{
    end_rows(thread);
    if (number != thread->number)
        thread->stack.count = thread->too_deep = thread->hidden = 0;
    if (thread->state_published)
        thread_publish_state(thread);
    thread->number = number;
    thread->state_published = thread->state_changed = false;
}

/* A row's is nonsense if it is not a multiple of 8 that can hold the head. */
static inline size_t record_size(struct record record)
{
    unsigned kind = record.what & RECORD_KIND_MASK;

    return kind < RECORD_COUNTER ? sizeof(struct record)
           : kind < RECORD_SEND  ? sizeof(struct value_record)
           : kind < RECORD_ROW   ? sizeof(struct message_record)
           : record.small % 8 || record.small < (int)sizeof(struct row_record)
               ? CHUNK_SIZE
               : (size_t)record.small;
}

static void read_rare_record(struct output *output, struct thread *thread, struct record record,
                             const void *at)
{
    struct point *point = point_of(thread->process, record);
    unsigned kind = record.what & RECORD_KIND_MASK;
    struct value_record value = {0};

    memcpy(&value, at, record_size(record));
    if (kind == RECORD_MARK) {
        add_row(output, thread, EVENT_MARK, point);
    } else if (kind == RECORD_COUNTER) {
        put_real(output, add_row(output, thread, EVENT_COUNTER, point), value.real);
    } else if (kind == RECORD_STALL) {
        put_real(output, add_row(output, thread, EVENT_STALL, &output->nowhere),
                 (double)MAX(thread_convert(thread, value.number) - thread->time, 0));
    } else if (kind == RECORD_THREAD) {
        switch_thread(thread, record.small);
    } else {
        if (value.number > thread->lost_reported)
            add_loss(output, thread, value.number - thread->lost_reported);
        thread->lost_reported = 0;
    }
}

INLINE void read_record(struct output *output, struct thread *thread, struct record record,
                        const void *at)
{
    unsigned kind = record.what & RECORD_KIND_MASK;

    if (kind == RECORD_POLL) {
        add_poll(output, thread, record);
        return;
    }
    if (thread->polls.count)
        end_polls(output, thread);
    if (record.ticks)
        thread_advance(thread, thread_convert(thread, record.ticks));

    struct point *point = point_of(thread->process, record);
    if (kind == RECORD_BEGIN) {
        begin_unless_hidden(output, thread, point, record);
    } else if (kind == RECORD_END) {
        if (__builtin_expect(thread->hidden > 0, 0) && !thread->too_deep)
            thread->hidden--;
        else
            add_end(output, thread);
    } else if (kind == RECORD_ROW) {
        if (!user_rows_add(thread, point, at, (size_t)record.small))
            add_loss(output, thread, 1);
    } else if (kind >= RECORD_SEND) {
        struct message_record message = *(const struct message_record *)at;

        if (kind == RECORD_OPERATION) {
            push_block(thread, point);
            add_envelope_row(output, thread, EVENT_BEGIN, point, point, &message);
        } else {
            add_message(output, thread, (enum event_kind)(EVENT_SEND + kind - RECORD_SEND), point,
                        &message);
        }
    } else {
        read_rare_record(output, thread, record, at);
    }
}

/* Reads up to the head, or through the jump that ends the chunk. False if the ring is broken. */
static bool read_chunk(struct output *output, struct thread *thread)
{
    const char *base = thread->process->base;
    size_t at = thread->tail, head = thread->head, end = roundup(at, CHUNK_SIZE);

    if (!is_in_chunk(thread->process, at) || !is_in_chunk(thread->process, head))
        return false;
    while (at != head) {
        if (at + sizeof(struct record) > end)
            return false;

        struct record record = *(const struct record *)(base + at);
        atomic_signal_fence(memory_order_seq_cst); /* so that what is checked is what is used */
        unsigned kind = record.what & RECORD_KIND_MASK;
        if (kind >= RECORD_KIND_COUNT || at + record_size(record) > end)
            return false;
        if (kind == RECORD_JUMP) {
            thread->tail = record.ticks + sizeof(struct chunk);
            atomic_store_explicit(&thread->ring->released, ++thread->released,
                                  memory_order_release);
            return record.ticks % CHUNK_SIZE == 0 && is_in_chunk(thread->process, thread->tail);
        }
        read_record(output, thread, record, base + at);
        at += record_size(record);
        if (builder_full(output->events))
            end_rows(thread);
    }
    thread->tail = at;
    return true;
}

int64_t thread_drain(struct thread *thread, int64_t horizon, bool *more)
{
    struct output *output = thread->process->output;

    begin_rows(thread);
    for (int i = 0; !thread->broken && thread->tail != thread->head && i < CHUNKS_PER_SWEEP; i++) {
        /* No true head is further off than a whole ring. */
        if (!read_chunk(output, thread) ||
            thread->released - thread->released_at_head > RING_MAX_CHUNKS) {
            thread->broken = true;
            add_loss(output, thread, 1);
        }
    }

    bool behind = !thread->broken && thread->tail != thread->head;
    int64_t known = MAX(thread->complete, thread->polls.count ? thread->polls.end : thread->time);
    if (!behind)
        known =
            thread->unsettled && !thread->broken ? MAX(known, horizon - UNSETTLED_LIMIT) : horizon;
    if (thread->polls.count && known - thread->polls.end > POLL_GAP)
        end_polls(output, thread);
    end_rows(thread);
    *more |= behind;
    thread->complete = thread->polls.count ? MIN(known, thread->polls.end) : known;
    return thread->complete;
}

void thread_publish_state(struct thread *thread)
{
    const struct point *point = innermost(thread);
    size_t depth = thread->stack.count;

    if (!thread->state_changed)
        return;
    thread->state_changed = false;
    thread->state_published = true;
    output_add_row(
        thread->process->output, TABLE_State,
        (struct value[State_COLUMNS]){
            [State_Process] = value_integer(thread->process->number),
            [State_Rank] = value_of_small(thread->process->rank),
            [State_Thread] = value_integer(thread->number),
            [State_Name] = value_text(point->name),
            [State_Site] = value_text(point->site),
            [State_Depth] =
                depth ? value_integer((int64_t)(depth + thread->too_deep) - 1) : value_null(),
            [State_SinceNs] =
                value_integer(depth ? thread->stack.items[depth - 1].start : thread->time),
        });
}

void thread_lose(struct thread *thread, uint64_t count)
{
    begin_rows(thread);
    add_loss(thread->process->output, thread, count);
    end_rows(thread);
}

void thread_note_hold(struct thread *thread, int64_t start, int64_t end)
{
    struct output *output = thread->process->output;

    begin_rows(thread);
    if (thread->polls.count)
        end_polls(output, thread);
    thread_advance(thread, start);
    put_real(output, add_row(output, thread, EVENT_STALL, output_point(output, HELD_NAME, NULL)),
             (double)MAX(end - thread->time, 0));
    end_rows(thread);
}

/* A thread that was still dropping events never got to say so. */
void thread_end(struct thread *thread)
{
    uint64_t lost = thread->broken ? 0 : thread->ring->lost;

    begin_rows(thread);
    if (thread->polls.count)
        end_polls(thread->process->output, thread);
    end_rows(thread);
    if (lost > thread->lost_reported) {
        thread_lose(thread, lost - thread->lost_reported);
        thread->lost_reported = lost;
    }
}
