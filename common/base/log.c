#include "common/base/log.h"

#include "common/base/clock.h"
#include "common/base/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

void log_line(const char *format, ...)
{
    struct buffer line = {0};
    char message[8192];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    buffer_printf(&line, "%s: ", program_invocation_short_name);
    text_append_printable(&line, message);
    buffer_append_byte(&line, '\n');
    fputs(buffer_text(&line), stderr);
    buffer_free(&line);
}

void log_warning(const char *warning)
{
    log_line("warning: %s", warning);
}

bool log_is_due(void)
{
    static _Atomic int64_t last_second = -1;
    int64_t second = clock_monotonic() / SECOND;

    return atomic_exchange(&last_second, second) != second;
}
