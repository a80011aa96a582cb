/* Messages of our programs. Libraries return errors instead. */
#pragma once

#include "common/base/error.h"

/* Writes "PROGRAM: MESSAGE" to standard error, always as one printable line. */
void log_line(const char *format, ...) PRINTF_LIKE(1);
void log_warning(const char *warning);
