#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
    size_t used = strlen(err->message);
    int room = (int)(sizeof err->message - used);

    if (room > 3)
        snprintf(err->message + used, (size_t)room, ": %.*s", room - 3, cause);
}

void error_format(struct error *err, enum error_kind kind, int errnum, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->kind = kind;
    err->place = NULL;
    if (errnum)
        append_cause(err, strerror(errnum));
}

void error_add_context(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list args;

    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    append_cause(err, cause.message);
}
