#include "common/table/like.h"

#include <stddef.h>

static const char *after_character(const char *text)
{
    if ((unsigned char)*text++ >= 0xc0)
        while ((*text & 0xc0) == 0x80)
            text++;
    return text;
}

/* Only the last % is ever tried again, so the time is at worst the product of the lengths. */
bool like_matches(const char *pattern, const char *text)
{
    const char *retry_pattern = NULL, *retry_text = NULL;

    while (*text) {
        if (*pattern == '%') {
            retry_pattern = ++pattern;
            retry_text = text;
        } else if (*pattern == '_') {
            pattern++;
            text = after_character(text);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            text = retry_text = after_character(retry_text);
        } else {
            return false;
        }
    }
    while (*pattern == '%')
        pattern++;
    return !*pattern;
}
