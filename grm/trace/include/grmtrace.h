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
/* A block that ends with the scope, however that is left: in C++ also by an exception. */
#define GRM_SCOPE(name) \
    const int GRMTRACE_JOIN(grmtrace_scope_, __COUNTER__) \
        __attribute__((cleanup(grmtrace_end_scope), unused)) = (GRM_BEGIN(name), 0)

/* A message to or from the process whose rank is `peer`. Call GRM_SEND before sending, and
 * GRM_RECEIVE after receiving. Messages with one sender, receiver and tag are paired in order. */
#define GRM_SEND(peer, tag, bytes) grmtrace_send(GRMTRACE_POINT(0), peer, tag, bytes)
#define GRM_RECEIVE(peer, tag, bytes) grmtrace_receive(GRMTRACE_POINT(0), peer, tag, bytes)

#define GRM_COUNTER(name, value) grmtrace_counter(GRMTRACE_POINT(name), value)
#define GRM_MARK(name) grmtrace_mark(GRMTRACE_POINT(name))

/* A row of a table of your own, as in GRM_ROW("Step(iteration, residual)", i, r). It takes up to 16
 * values: integers, reals and strings, which give the columns their types. */
#define GRM_ROW(table, ...) \
    do { \
        const struct grmtrace_value grmtrace_values[] = {GRMTRACE_VALUES(__VA_ARGS__)}; \
        grmtrace_row(GRMTRACE_POINT(table), \
                     (int)(sizeof grmtrace_values / sizeof *grmtrace_values), grmtrace_values); \
    } while (0)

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

/* In between, no thread records its own blocks, functions, OpenMP, counters, marks or rows. A block
 * that had begun still ends. Messages, MPI and PVM go on being recorded, or they could not be
 * paired. */
void grmtrace_pause(void);
void grmtrace_resume(void);

enum grmtrace_type { GRMTRACE_INTEGER = 1, GRMTRACE_REAL, GRMTRACE_TEXT };

struct grmtrace_value {
    enum grmtrace_type type;
    union {
        int64_t integer;
        double real;
        const char *text; /* may be null */
    } as;
};

/* What the macros call. `name` and `file` may be null. */
uint32_t grmtrace_point(const char *name, const char *file, int line);
void grmtrace_begin(uint32_t point);
void grmtrace_end(void);
void grmtrace_send(uint32_t point, int peer, int tag, int64_t bytes);
void grmtrace_receive(uint32_t point, int peer, int tag, int64_t bytes);
void grmtrace_counter(uint32_t point, double value);
void grmtrace_mark(uint32_t point);
void grmtrace_row(uint32_t point, int count, const struct grmtrace_value *values);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

static inline void grmtrace_end_scope(const int *scope)
{
    (void)scope;
    grmtrace_end();
}

#define GRMTRACE_MAKER(member, c_type, tag) \
    static inline struct grmtrace_value grmtrace_##member(c_type member) \
    { \
        struct grmtrace_value value; \
        value.type = tag; \
        value.as.member = member; \
        return value; \
    }
GRMTRACE_MAKER(integer, int64_t, GRMTRACE_INTEGER)
GRMTRACE_MAKER(real, double, GRMTRACE_REAL)
GRMTRACE_MAKER(text, const char *, GRMTRACE_TEXT)

/* clang-format off */
#ifdef __cplusplus
template <class Integer> static inline grmtrace_value grmtrace_of(Integer x) { return grmtrace_integer((int64_t)x); }
static inline grmtrace_value grmtrace_of(float x) { return grmtrace_real(x); }
static inline grmtrace_value grmtrace_of(double x) { return grmtrace_real(x); }
static inline grmtrace_value grmtrace_of(long double x) { return grmtrace_real((double)x); }
static inline grmtrace_value grmtrace_of(char *x) { return grmtrace_text(x); }
static inline grmtrace_value grmtrace_of(const char *x) { return grmtrace_text(x); }
#else
#define grmtrace_of(x) __extension__ _Generic((x), \
    float: grmtrace_real, double: grmtrace_real, long double: grmtrace_real, \
    char *: grmtrace_text, const char *: grmtrace_text, default: grmtrace_integer)(x)
#endif

#define GRMTRACE_JOIN(a, b) GRMTRACE_PASTE(a, b)
#define GRMTRACE_PASTE(a, b) a##b
#define GRMTRACE_17TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define GRMTRACE_VALUES(...) GRMTRACE_JOIN(GRMTRACE_, \
    GRMTRACE_17TH(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))(__VA_ARGS__)
#define GRMTRACE_1(x) grmtrace_of(x)
#define GRMTRACE_2(x, ...) grmtrace_of(x), GRMTRACE_1(__VA_ARGS__)
#define GRMTRACE_3(x, ...) grmtrace_of(x), GRMTRACE_2(__VA_ARGS__)
#define GRMTRACE_4(x, ...) grmtrace_of(x), GRMTRACE_3(__VA_ARGS__)
#define GRMTRACE_5(x, ...) grmtrace_of(x), GRMTRACE_4(__VA_ARGS__)
#define GRMTRACE_6(x, ...) grmtrace_of(x), GRMTRACE_5(__VA_ARGS__)
#define GRMTRACE_7(x, ...) grmtrace_of(x), GRMTRACE_6(__VA_ARGS__)
#define GRMTRACE_8(x, ...) grmtrace_of(x), GRMTRACE_7(__VA_ARGS__)
#define GRMTRACE_9(x, ...) grmtrace_of(x), GRMTRACE_8(__VA_ARGS__)
#define GRMTRACE_10(x, ...) grmtrace_of(x), GRMTRACE_9(__VA_ARGS__)
#define GRMTRACE_11(x, ...) grmtrace_of(x), GRMTRACE_10(__VA_ARGS__)
#define GRMTRACE_12(x, ...) grmtrace_of(x), GRMTRACE_11(__VA_ARGS__)
#define GRMTRACE_13(x, ...) grmtrace_of(x), GRMTRACE_12(__VA_ARGS__)
#define GRMTRACE_14(x, ...) grmtrace_of(x), GRMTRACE_13(__VA_ARGS__)
#define GRMTRACE_15(x, ...) grmtrace_of(x), GRMTRACE_14(__VA_ARGS__)
#define GRMTRACE_16(x, ...) grmtrace_of(x), GRMTRACE_15(__VA_ARGS__)
/* clang-format on */

#endif
