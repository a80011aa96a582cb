#include "common/base/text.h"

#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

static locale_t utf8_locale;

static void open_locale(void)
{
    utf8_locale = newlocale(LC_ALL_MASK, "C.UTF-8", (locale_t)0);
}

locale_t text_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, open_locale);
    return utf8_locale;
}

/* Returns the size of the first character, or 0 if it is not UTF-8. Its width is -1 for a
 * control. */
static size_t measure_character(const char *text, int *width)
{
    if ((unsigned char)*text < 0x80) {
        *width = *text >= ' ' && *text != 0x7f ? 1 : -1;
        return 1;
    }

    locale_t previous = uselocale(text_locale());
    wchar_t character = 0;
    size_t size = mbrtowc(&character, text, strnlen(text, 4), &(mbstate_t){0});

    *width = wcwidth(character);
    uselocale(previous);
    return size <= 4 && character <= 0x10ffff ? size : 0;
}

size_t text_append_printable(struct buffer *out, const char *text)
{
    const char *plain = text;
    size_t cells = 0;

    while (*text) {
        int width;
        size_t size = measure_character(text, &width);

        if (size && width >= 0) {
            text += size;
            cells += (size_t)width;
            continue;
        }
        buffer_append(out, plain, (size_t)(text - plain));
        buffer_printf(out, "\\x%02x", (unsigned char)*text++);
        cells += 4;
        plain = text;
    }
    buffer_append(out, plain, (size_t)(text - plain));
    return cells;
}

void text_append_utf8(struct buffer *out, const char *text)
{
    while (*text) {
        int width;
        size_t size = measure_character(text, &width);

        if (size)
            buffer_append(out, text, size);
        else
            buffer_append_text(out, "\uFFFD");
        text += size ? size : 1;
    }
}

size_t text_length(const char *text)
{
    size_t length = 0;

    for (; *text; text++)
        length += (*text & 0xc0) != 0x80;
    return length;
}

bool text_is_printable(const char *text)
{
    int width = 0;

    for (size_t size; *text; text += size)
        if (!(size = measure_character(text, &width)) || width < 0)
            return false;
    return true;
}

bool text_is_utf8(const char *text)
{
    for (size_t size; *text; text += size)
        if (!(size = (unsigned char)*text < 0x80 ? 1 : measure_character(text, &(int){0})))
            return false;
    return true;
}

static bool is_plain(unsigned char byte)
{
    return byte > '>' ? byte < 0x80
                      : byte >= ' ' && byte != '<' && byte != '>' && byte != '&' && byte != '"' &&
                            byte != '\'';
}

/* R-GMA's clients know only the named entities, and libraries also write numbered ones.
 * XML has no way to carry the other control characters, U+FFFE or U+FFFF. */
void text_append_markup(struct buffer *out, const char *text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    struct buffer clean = {0};
    size_t plain = 0;

    while (is_plain((unsigned char)text[plain]))
        plain++;
    buffer_append(out, text, plain);
    if (!text[plain])
        return;
    text_append_utf8(&clean, text + plain);
    for (const char *at = buffer_text(&clean); *at; at++) {
        const char *found = strchr(special, *at);

        if (found)
            buffer_append_text(out, entities[found - special]);
        else if (!strncmp(at, "\xef\xbf", 2) && (unsigned char)at[2] >= 0xbe)
            at += 2;
        else if ((unsigned char)*at >= ' ' || strchr("\t\n\r", *at))
            buffer_append_byte(out, *at);
    }
    out->failed |= clean.failed;
    buffer_free(&clean);
}
