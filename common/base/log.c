#include "common/base/log.h"

#include "common/base/clock.h"
#include "common/base/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool goes_to_journal;

void log_suit_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream;
    char own[48];

    if (!journal || fstat(STDERR_FILENO, &stream) < 0)
        return;
    snprintf(own, sizeof own, "%llu:%llu", (unsigned long long)stream.st_dev,
             (unsigned long long)stream.st_ino);
    goes_to_journal = !strcmp(journal, own);
}

void log_at(int priority, const char *format, ...)
{
    struct buffer line = {0};
    char message[8192];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (goes_to_journal)
        buffer_printf(&line, "<%d>", priority);
    else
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
