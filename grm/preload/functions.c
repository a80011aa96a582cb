/* What code built with -finstrument-functions calls. */
#include "grm/preload/preload.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* Deeper calls are not recorded. Only the part in use takes memory. */
enum { MAX_DEPTH = 1 << 20 };

/* A function may be dropped while it runs, or be left by longjmp(), so each thread remembers which
 * calls it is in, and which of those have a block. */
struct call {
    uintptr_t function : 63, has_block : 1;
};

static THREAD_LOCAL struct call *calls;
static THREAD_LOCAL size_t depth;
static pthread_key_t thread_end;

static void free_calls(void *memory)
{
    calls = NULL;
    depth = 0;
    munmap(memory, MAX_DEPTH * sizeof *calls);
}

static void create_key(void)
{
    pthread_key_create(&thread_end, free_calls);
}

/* Not from malloc(), which may be instrumented itself. */
__attribute__((noinline, cold)) static bool allocate_calls(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    void *memory = mmap(NULL, MAX_DEPTH * sizeof *calls, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED) {
        recorder_lose();
    } else {
        madvise(memory, MAX_DEPTH * sizeof *calls, MADV_NOHUGEPAGE);
        calls = memory;
        pthread_once(&once, create_key);
        pthread_setspecific(thread_end, memory);
    }
    errno = saved_errno;
    return calls;
}

static bool is_muted(uint32_t point)
{
    _Atomic uint8_t *muted = grmtrace_private_muted;

    return !muted ||
           (point < MUTABLE_POINTS &&
            atomic_load_explicit(&muted[point / 8], memory_order_relaxed) >> point % 8 & 1);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names */
EXPORT void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    if (__builtin_expect(!calls, 0) && !allocate_calls())
        return;

    uint32_t point = point_at(NULL, function);
    bool has_block = !is_muted(point) && !recorder_paused();
    size_t own = depth++;
    atomic_signal_fence(memory_order_seq_cst); /* a handler's calls go above this one */
    if (own >= MAX_DEPTH)
        return;
    calls[own] = (struct call){(uintptr_t)function, has_block};
    if (has_block)
        recorder_put(RECORDER_NOW, record_what(RECORD_BEGIN, point), 0);
}

EXPORT void __cyg_profile_func_exit(void *function, void *caller)
{
    size_t own = depth;

    (void)caller;
    if (own > MAX_DEPTH) {
        depth--;
        return;
    }
    while (own && calls[own - 1].function != (uintptr_t)function)
        own--;
    for (; own && depth >= own; depth--)
        if (calls[depth - 1].has_block)
            recorder_end();
}
/* NOLINTEND(bugprone-reserved-identifier) */
