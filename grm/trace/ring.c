/* The slow paths of recording: a thread's first event, the end of a chunk, and a full ring. */
#include "grm/trace/recorder.h"
#include "grm/trace/session.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* The monitor is woken whenever this many more chunks wait for it. */
enum { CHUNKS_PER_BELL = 32 };
#define RESOLVING_PATIENCE (30 * SECOND)

THREAD_LOCAL struct ring *grmtrace_private_ring;
static THREAD_LOCAL int32_t own_thread; /* kept for destructors that record after ours */
THREAD_LOCAL uint32_t grmtrace_private_call;

static void give_up_rings(void *unused);

static void enter_chunk(struct ring *ring, struct chunk *chunk)
{
    ring->chunk = chunk;
    ring->limit = (char *)chunk + CHUNK_SIZE - sizeof(struct record);
    atomic_store_explicit(&ring->head, (char *)(chunk + 1), memory_order_release);
}

/* Needs the lock. */
static struct chunk *take_chunks(struct session *session, size_t count, size_t limit)
{
    size_t offset = session->chunks_end, size = count * CHUNK_SIZE;

    if (offset + size > limit || !session_open_range(session, offset, size))
        return NULL;
    session->chunks_end += size;
    return (struct chunk *)(session->base + offset);
}

/* Needs the lock. */
static struct ring *create_ring(struct session *session)
{
    size_t count = session->header->ring_count;
    size_t offset = session->layout.rings + count * sizeof(struct ring);

    if (count == arena_max_rings(session->layout) ||
        !session_open_range(session, offset, sizeof(struct ring)))
        return NULL;

    struct chunk *first = take_chunks(session, 2, session->layout.size);
    if (!first)
        return NULL;

    struct ring *ring = (struct ring *)(session->base + offset);
    first->next = (struct chunk *)((char *)first + CHUNK_SIZE);
    first->next->next = first;
    ring->chunk_count = 2;
    ring->first_chunk = (uint64_t)((char *)first - session->base);
    enter_chunk(ring, first);
    session->header->ring_count++;
    return ring;
}

/* Half of the arena is kept for the rings of threads to come. */
static void grow(struct session *session, struct ring *ring)
{
    sigset_t signals;

    session_lock(&signals);
    struct chunk *added = take_chunks(session, 1, session->layout.size / 2);
    session_unlock(&signals);
    if (added) {
        added->next = ring->chunk->next;
        ring->chunk->next = added;
        ring->chunk_count++;
    }
}

static uint32_t unread_chunks(struct ring *ring)
{
    return ring->entered + 1 - atomic_load_explicit(&ring->released, memory_order_acquire);
}

static bool is_full(struct ring *ring)
{
    return unread_chunks(ring) >= ring->chunk_count;
}

static void wait_for_room(const struct session *session, struct ring *ring)
{
    int64_t now = clock_monotonic(), start = now, deadline = now + SESSION_PATIENCE;

    if (!session_ring_bell())
        return;
    for (; is_full(ring) && now < deadline; now = clock_monotonic()) {
        if (session->header->resolving && now - start < RESOLVING_PATIENCE)
            deadline = now + SESSION_PATIENCE;
        clock_sleep(50 * MICROSECOND);
    }
}

/* A thread that has given up waiting drops its events at once, until there is room again. */
static bool next_chunk(struct session *session, struct ring *ring)
{
    uint64_t stalled_at = 0;

    if (is_full(ring) && ring->chunk_count < RING_MAX_CHUNKS && !ring->lost)
        grow(session, ring);
    if (is_full(ring) && !ring->lost) {
        stalled_at = recorder_ticks();
        wait_for_room(session, ring);
    }
    if (is_full(ring))
        return false;

    struct chunk *next = ring->chunk->next;
    *(struct record *)ring_head(ring) =
        (struct record){(uint64_t)((char *)next - session->base), RECORD_JUMP, 0};
    ring->entered++;
    enter_chunk(ring, next);
    if (stalled_at)
        ring_put_number(ring, stalled_at, RECORD_STALL, recorder_ticks());
    if (ring->lost)
        ring_put_number(ring, 0, RECORD_LOST, atomic_exchange(&ring->lost, 0));
    if (unread_chunks(ring) % CHUNKS_PER_BELL == 0)
        session_ring_bell();
    return true;
}

static bool make_room(struct session *session, struct ring *ring, size_t size)
{
    if (ring_has_room(ring, size) || next_chunk(session, ring))
        return true;
    ring->limit = ring_head(ring); /* or a smaller record could slip in among the lost */
    return false;
}

/* An ended thread's ring is used again, whether or not the monitor has read it yet. Needs the
 * lock, which make_room() does not take for a ring that is not full. */
static struct ring *take_ring(struct session *session, int32_t thread)
{
    struct ring *ring = session->free_rings;

    if (ring && (ring_has_room(ring, sizeof(struct record)) || !is_full(ring)))
        session->free_rings = ring->next_free;
    else
        ring = create_ring(session);
    if (!ring || !make_room(session, ring, sizeof(struct record)))
        return NULL;
    ring->nested = NULL;
    *(struct record *)ring_head(ring) = (struct record){0, RECORD_THREAD, thread};
    ring_publish(ring, sizeof(struct record));
    return ring;
}

/* Needs the lock. A constructor would not do: those of other libraries may record before it. */
static void watch_for_thread_end(void)
{
    static pthread_key_t key;
    static bool has_key;

    if ((has_key = has_key || pthread_key_create(&key, give_up_rings) == 0))
        pthread_setspecific(key, &key);
}

/* The main thread is number 0. A handler that interrupts a record counts as a thread of its own. */
static void give_ring(struct session *session, struct ring **owner)
{
    sigset_t signals;

    session_lock(&signals);
    if (!*owner && owner != &grmtrace_private_ring) {
        *owner = take_ring(session, session->thread_count++);
    } else if (!*owner) {
        own_thread = gettid() == getpid() ? 0 : own_thread ? own_thread : session->thread_count++;
        *owner = take_ring(session, own_thread);
        watch_for_thread_end();
    }
    session_unlock(&signals);
}

static struct ring *enter(struct session *session, size_t size)
{
    struct ring **owner = &grmtrace_private_ring;

    while (*owner && (*owner)->busy)
        owner = &(*owner)->nested;
    if (!*owner)
        give_ring(session, owner);

    struct ring *ring = *owner;
    if (!ring) {
        session->header->lost++;
        return NULL;
    }
    ring_set_flag(&ring->busy, true);
    if (make_room(session, ring, size))
        return ring;
    ring->lost++;
    ring_set_flag(&ring->busy, false);
    return NULL;
}

struct ring *grmtrace_private_enter(size_t size)
{
    struct session *session = session_get();

    if (!session)
        return NULL;

    /* Sleeping and ringing would let the thread be cancelled where it did not expect it. */
    int saved_errno = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    struct ring *ring = enter(session, size);
    pthread_setcancelstate(cancellation, NULL);
    errno = saved_errno;
    return ring;
}

static void give_up_rings(void *)
{
    sigset_t signals;

    if (!grmtrace_private_ring)
        return;

    struct session *session = session_get();
    session_lock(&signals);
    for (struct ring *ring = grmtrace_private_ring; ring; ring = ring->nested) {
        ring->busy = ring->held = false;
        ring->next_free = session->free_rings;
        session->free_rings = ring;
    }
    grmtrace_private_ring = NULL;
    session_unlock(&signals);
}
