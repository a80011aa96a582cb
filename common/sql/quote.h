#pragma once

#include "common/base/buffer.h"

/* Appends `text` between two of `mark`: ' for a string, " for a name. */
void sql_append_quoted(struct buffer *out, char mark, const char *text);
