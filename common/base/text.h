/* Showing other people's text, which may hold control bytes or bad UTF-8. */
#pragma once

#include "common/base/buffer.h"

#include <locale.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The C.UTF-8 locale, so that what we read and write does not depend on the host program's. */
locale_t text_locale(void);

/* Appends `text` with whatever a terminal would obey, or could not show, written as \xNN.
 * Returns its width in cells. */
size_t text_append_printable(struct buffer *out, const char *text);

/* Appends `text` with U+FFFD in place of each byte that is not UTF-8. */
void text_append_utf8(struct buffer *out, const char *text);

/* Appends `text` so that it stays text in XML or HTML, also in an attribute. */
void text_append_markup(struct buffer *out, const char *text);

/* The number of UTF-8 characters in `text`. */
size_t text_length(const char *text);

bool text_is_printable(const char *text);
bool text_is_utf8(const char *text);

static inline const char *text_after_mark(const char *text)
{
    return strncmp(text, BYTE_ORDER_MARK, 3) ? text : text + 3;
}
