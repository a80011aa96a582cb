/* Instrument a program by hand. Outside a traced job these calls do nothing.
 *
 * Any thread may make them, and so may a signal handler. Names are copied, and may be made at run
 * time; a string literal is faster, because it is looked up only once. */
#ifndef GRMTRACE_H
#define GRMTRACE_H

#include <stdint.h>

/* A block of time. Blocks nest, and end on the thread that began them. */
#define GRM_BEGIN(name) grmtrace_begin(GRMTRACE_POINT(name))
#define GRM_END() grmtrace_end()

/* A message to or from the process whose rank is `peer`. Call GRM_SEND before sending, and
 * GRM_RECEIVE after receiving. Messages with one sender, receiver and tag are paired in order. */
#define GRM_SEND(peer, tag, bytes) grmtrace_send(GRMTRACE_POINT(0), peer, tag, bytes)
#define GRM_RECEIVE(peer, tag, bytes) grmtrace_receive(GRMTRACE_POINT(0), peer, tag, bytes)

#define GRM_COUNTER(name, value) grmtrace_counter(GRMTRACE_POINT(name), value)
#define GRM_MARK(name) grmtrace_mark(GRMTRACE_POINT(name))

/* The number for a name at this file and line. */
#define GRMTRACE_POINT(name) \
    __extension__({ \
        static uint32_t grmtrace_known; \
        uint32_t grmtrace_found = __atomic_load_n(&grmtrace_known, __ATOMIC_ACQUIRE); \
        if (__builtin_expect(!grmtrace_found, 0)) { \
            grmtrace_found = grmtrace_point(name, __FILE__, __LINE__); \
            if (GRMTRACE_IS_LITERAL(name)) \
                __atomic_store_n(&grmtrace_known, grmtrace_found, __ATOMIC_RELEASE); \
        } \
        grmtrace_found; \
    })

/* Spelt as one too, because an optimiser may find a parameter constant in each inlined call. */
#define GRMTRACE_IS_LITERAL(name) \
    (__builtin_constant_p(name) && (#name[0] == '"' || #name[0] == '0'))

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The number by which peers address this process. MPI sets it. */
void grmtrace_set_rank(int rank);

/* What the macros call. `name` and `file` may be null. */
uint32_t grmtrace_point(const char *name, const char *file, int line);
void grmtrace_begin(uint32_t point);
void grmtrace_end(void);
void grmtrace_send(uint32_t point, int peer, int tag, int64_t bytes);
void grmtrace_receive(uint32_t point, int peer, int tag, int64_t bytes);
void grmtrace_counter(uint32_t point, double value);
void grmtrace_mark(uint32_t point);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
