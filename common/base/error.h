/* A failure as the caller sees it. Functions that take one return -1 or NULL after filling it. */
#pragma once

#include <errno.h>

enum error_kind {
    ERROR_PERMANENT,        /* the same call would fail again */
    ERROR_TEMPORARY,        /* a retry may succeed */
    ERROR_UNKNOWN_RESOURCE, /* the producer or consumer has ended */
};

/* The message has a fixed size, so that reporting a failure cannot itself fail. */
struct error {
    enum error_kind kind;
    char message[512];
    const char *place; /* where in a statement the fault is, until sql_locate() says so; or NULL */
};

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

void error_format(struct error *err, enum error_kind kind, int errnum, const char *format, ...)
    PRINTF_LIKE(4);
void error_add_context(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* Lets a caller write `return error_set(...)`, and the analyser see that it failed. */
static inline int error_failed(void)
{
    return -1;
}

#define error_raise(err, kind, ...) (error_format(err, kind, 0, __VA_ARGS__), error_failed())
#define error_set(err, ...) error_raise(err, ERROR_PERMANENT, __VA_ARGS__)
#define error_temporary(err, ...) error_raise(err, ERROR_TEMPORARY, __VA_ARGS__)
#define error_no_memory(err) error_temporary(err, "out of memory")
/* Appends the text of errno. */
#define error_system(err, ...) \
    (error_format(err, ERROR_TEMPORARY, errno, __VA_ARGS__), error_failed())
/* Puts "CONTEXT: " before the message. */
#define error_prefix(err, ...) (error_add_context(err, __VA_ARGS__), error_failed())
