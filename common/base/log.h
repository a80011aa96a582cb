/* Messages of our programs. Libraries return errors instead. */
#pragma once

#include "common/base/error.h"

#include <stdbool.h>

/* Writes "PROGRAM: MESSAGE" to standard error, always as one printable line. */
void log_line(const char *format, ...) PRINTF_LIKE(1);
/* For what strangers can cause: at most one line a second. */
#define log_rarely(...) (log_is_due() ? log_line(__VA_ARGS__) : (void)0)
bool log_is_due(void);
void log_warning(const char *warning);
