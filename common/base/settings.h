/* Files of settings, as people save them: with a byte-order mark, any line ends, blank lines, and
 * comment lines that start with # or !. */
#pragma once

#include "common/base/buffer.h"

/* Fills an empty buffer. The caller frees it, after a failure too. */
int settings_read(const char *path, struct buffer *text, struct error *err);

/* Cuts the next line that says something out of *rest, without the blanks around it; or NULL. */
char *settings_next_line(char **rest);
/* Cuts "key = value" or "key: value" in two, and drops a # comment that follows a blank, and quotes
 * around the value. Returns the value, or NULL if the line has none. */
char *settings_split(char *line);
