/* Messages of our programs. Libraries return errors instead. */
#pragma once

#include "common/base/error.h"

#include <syslog.h>

/* Writes "PROGRAM: MESSAGE" to standard error, always as one printable line. */
void log_at(int priority, const char *format, ...) PRINTF_LIKE(2);
#define log_failure(...) log_at(LOG_ERR, __VA_ARGS__)
#define log_line(...) log_at(LOG_WARNING, __VA_ARGS__)
#define log_news(...) log_at(LOG_INFO, __VA_ARGS__)
/* If standard error goes to systemd's journal, lines then start with their priority instead. */
void log_suit_journal(void);
/* For what strangers can cause: at most one line a second. */
#define log_rarely(...) (log_is_due() ? log_line(__VA_ARGS__) : (void)0)
bool log_is_due(void);
void log_warning(const char *warning);
