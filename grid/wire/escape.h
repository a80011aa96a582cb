/* Any bytes as part of one line: \\, \n, \t and \xNN stand for what cannot be there. */
#pragma once

#include "common/base/buffer.h"

void escape_append(struct buffer *out, const char *bytes, size_t size);
int unescape_append(struct buffer *out, const char *text, size_t size, struct error *err);
