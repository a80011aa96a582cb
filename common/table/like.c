#include "common/table/like.h"

#include <string.h>

static const char *after_character(const char *text)
{
    if ((unsigned char)*text++ >= 0xc0)
        while ((*text & 0xc0) == 0x80)
            text++;
    return text;
}

/* Where the pattern's first byte next comes, if that stands for itself and starts a character. */
static const char *next_start(const char *pattern, const char *text)
{
    return *pattern == '%' || *pattern == '_' || (*pattern & 0xc0) == 0x80 ? text
                                                                           : strchr(text, *pattern);
}

/* Only the last % is ever tried again, so the time is at worst the product of the lengths. */
bool like_matches(const char *pattern, const char *text)
{
    const char *retry_pattern = NULL, *retry_text = NULL;

    while (*text) {
        if (*pattern == '%') {
            retry_pattern = ++pattern;
            if (!*pattern || !(retry_text = text = next_start(pattern, text)))
                return !*pattern;
        } else if (*pattern == '_') {
            pattern++;
            text = after_character(text);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (retry_pattern) {
            pattern = retry_pattern;
            if (!(text = retry_text = next_start(pattern, after_character(retry_text))))
                return false;
        } else {
            return false;
        }
    }
    while (*pattern == '%')
        pattern++;
    return !*pattern;
}
