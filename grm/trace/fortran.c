/* The procedures of grmtrace.f90. Fortran passes each argument by address, and a string's length
 * after the others. They are in C because only the return address can give a call's site. */
#include "grm/trace/recorder.h"

#include <grmtrace.h>

#define PROCEDURE __attribute__((visibility("default"))) void
#define POINT(name, length) point_at(name, length, __builtin_return_address(0))

static uint32_t point_at(const char *name, size_t length, const void *caller)
{
    while (length && name[length - 1] == ' ')
        length--;
    return grmtrace_private_point(DEFINITION_CALL, name, length, caller);
}

PROCEDURE grmtrace_begin_(const char *name, size_t length)
{
    grmtrace_begin(POINT(name, length));
}

PROCEDURE grmtrace_mark_(const char *name, size_t length)
{
    grmtrace_mark(POINT(name, length));
}

PROCEDURE grmtrace_counter_(const char *name, const double *value, size_t length)
{
    grmtrace_counter(POINT(name, length), *value);
}

PROCEDURE grmtrace_send_(const int *peer, const int *tag, const int64_t *bytes)
{
    grmtrace_send(POINT(NULL, 0), *peer, *tag, *bytes);
}

PROCEDURE grmtrace_receive_(const int *peer, const int *tag, const int64_t *bytes)
{
    grmtrace_receive(POINT(NULL, 0), *peer, *tag, *bytes);
}

PROCEDURE grmtrace_values_(const char *table, const int *count, const struct grmtrace_value *values,
                           size_t length)
{
    grmtrace_row(point_at(table, length, NULL), *count, values);
}
