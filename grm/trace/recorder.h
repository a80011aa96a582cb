/* The recorder's fast path. It is inline so that the MPI wrappers share it, and private to this
 * project: users have grmtrace.h. */
#pragma once

#include "common/base/clock.h"
#include "grm/trace/arena.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

enum { PREFETCH_DISTANCE = 512 };

#pragma GCC visibility push(default)

extern THREAD_LOCAL struct ring *grmtrace_private_ring;
extern bool grmtrace_private_uses_counter;
extern _Atomic uint32_t grmtrace_private_paused; /* RECORD_HIDDEN, or 0 */
/* The point of the library call that this thread is in, from the preload for the wrappers; or 0. */
extern THREAD_LOCAL uint32_t grmtrace_private_call;

/* The point for a place in the code. `name` may be NULL. */
uint32_t grmtrace_private_point(enum definition_kind kind, const char *name, size_t name_length,
                                const void *address);
/* Says that code was unloaded, so that an address may now mean something else. */
void grmtrace_private_forget_code(void);
/* What arena_muted() gives; NULL until this process has attached. */
extern _Atomic uint8_t *grmtrace_private_muted;

/* The slow path of recorder_enter(). */
struct ring *grmtrace_private_enter(size_t size);
/* As grmtrace_set_rank(), for one of several worlds in a job. */
void grmtrace_private_join(int64_t world, int rank, bool concurrent);
/* `members` are world ranks, or NULL for 0, 1, 2 and so on. */
void grmtrace_private_define_comm(uint32_t comm, const int *members, int count);

#pragma GCC visibility pop

static inline uint64_t recorder_ticks(void)
{
    return __builtin_expect(grmtrace_private_uses_counter, 1) ? counter_read()
                                                              : (uint64_t)clock_monotonic();
}

/* The fences only order this thread against its own signal handlers, and cost no instruction. */
static inline void ring_set_flag(_Atomic uint8_t *flag, bool value)
{
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(flag, value, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void *ring_head(struct ring *ring)
{
    return atomic_load_explicit(&ring->head, memory_order_relaxed);
}

static inline bool ring_has_room(struct ring *ring, size_t size)
{
    return (char *)ring_head(ring) + size <= ring->limit;
}

/* The monitor was the last to touch the ring. Stores leave a core in order, so one that missed the
 * cache would hold up the program's next message. */
static inline void ring_prefetch(struct ring *ring)
{
    const char *ahead = (const char *)ring_head(ring) + PREFETCH_DISTANCE;

#if defined(__x86_64__)
    __asm__("prefetchw (%0)" : : "r"(ahead)); /* the builtin would ask only to read */
#else
    __builtin_prefetch(ahead, 1);
#endif
}

static inline void ring_publish(struct ring *ring, size_t size)
{
    ring_prefetch(ring);
    atomic_store_explicit(&ring->head, (char *)ring_head(ring) + size, memory_order_release);
}

static inline void ring_put_number(struct ring *ring, uint64_t ticks, enum record_kind kind,
                                   uint64_t number)
{
    *(struct value_record *)ring_head(ring) =
        (struct value_record){{ticks, kind, 0}, .number = number};
    ring_publish(ring, sizeof(struct value_record));
}

/* Returns a busy ring with room for `size` bytes at its head, or NULL if the event is not to be
 * recorded. */
static inline struct ring *recorder_enter(size_t size)
{
    struct ring *ring = grmtrace_private_ring;

    if (__builtin_expect(ring && !atomic_load_explicit(&ring->busy, memory_order_relaxed), 1)) {
        ring_set_flag(&ring->busy, true);
        if (__builtin_expect(ring_has_room(ring, size), 1))
            return ring;
        ring_set_flag(&ring->busy, false);
    }
    return grmtrace_private_enter(size);
}

static inline void recorder_leave(struct ring *ring, size_t size)
{
    ring_publish(ring, size);
    ring_set_flag(&ring->busy, false);
}

#define RECORDER_NOW 0

static inline uint32_t record_what(unsigned kind, uint32_t point)
{
    return point << RECORD_POINT_SHIFT | kind;
}

/* `ticks` is RECORDER_NOW, or what recorder_hold() gave. */
static inline void recorder_put(uint64_t ticks, uint32_t what, int32_t small)
{
    struct ring *ring = recorder_enter(sizeof(struct record));

    if (ring) {
        *(struct record *)ring_head(ring) =
            (struct record){ticks ? ticks : recorder_ticks(), what, small};
        recorder_leave(ring, sizeof(struct record));
    }
}

/* Says in the trace that an event is missing, for a lack of memory. */
static inline void recorder_lose(void)
{
    struct ring *ring = recorder_enter(sizeof(struct value_record));

    if (ring) {
        ring_put_number(ring, 0, RECORD_LOST, 1);
        recorder_leave(ring, 0);
    }
}

static inline uint32_t recorder_paused(void)
{
    return atomic_load_explicit(&grmtrace_private_paused, memory_order_relaxed);
}

/* For the program's own blocks, which a pause hides. */
static inline void recorder_begin(uint32_t point)
{
    recorder_put(RECORDER_NOW, record_what(RECORD_BEGIN | recorder_paused(), point), 0);
}

static inline void recorder_end(void)
{
    recorder_put(RECORDER_NOW, RECORD_END, 0);
}

/* A poll is recorded once it has returned, since a failed one takes only one record. */
static inline void recorder_put_poll(uint32_t point, uint64_t start)
{
    uint64_t end = recorder_ticks();

    if (end - start <= INT32_MAX) {
        recorder_put(end, record_what(RECORD_POLL, point), (int32_t)(end - start));
    } else {
        recorder_put(start, record_what(RECORD_BEGIN, point), 0);
        recorder_put(end, RECORD_END, 0);
    }
}

struct envelope {
    int32_t peer, tag;
    uint32_t comm;
    int64_t bytes, request;
};

static inline void recorder_put_message(uint64_t ticks, uint32_t what, struct envelope envelope)
{
    struct ring *ring = recorder_enter(sizeof(struct message_record));

    if (ring) {
        *(struct message_record *)ring_head(ring) =
            (struct message_record){{ticks ? ticks : recorder_ticks(), what, envelope.peer},
                                    envelope.tag,
                                    envelope.comm,
                                    envelope.bytes,
                                    envelope.request};
        recorder_leave(ring, sizeof(struct message_record));
    }
}

/* Reads the time for records that will be put later, up to recorder_release(). */
static inline uint64_t recorder_hold(void)
{
    struct ring *ring = grmtrace_private_ring;

    if (!ring && (ring = grmtrace_private_enter(0)))
        recorder_leave(ring, 0);
    if (ring)
        ring_set_flag(&ring->held, true);
    return recorder_ticks();
}

static inline void recorder_release(void)
{
    if (grmtrace_private_ring)
        ring_set_flag(&grmtrace_private_ring->held, false);
}
