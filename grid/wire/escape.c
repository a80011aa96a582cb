#include "grid/wire/escape.h"

#include <ctype.h>
#include <stdlib.h>

static const char plain[] = "\\\n\t", letters[] = "\\nt";

void escape_append(struct buffer *out, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const char *special = bytes[i] ? strchr(plain, bytes[i]) : NULL;

        if (special)
            buffer_printf(out, "\\%c", letters[special - plain]);
        else if ((unsigned char)bytes[i] < ' ' || bytes[i] == 0x7f)
            buffer_printf(out, "\\x%02x", bytes[i]);
        else
            buffer_append_byte(out, bytes[i]);
    }
}

int unescape_append(struct buffer *out, const char *text, size_t size, struct error *err)
{
    for (const char *end = text + size; text < end; text++) {
        const char *special = end - text > 1 && text[1] ? strchr(letters, text[1]) : NULL;

        if (*text != '\\') {
            buffer_append_byte(out, *text);
        } else if (special) {
            buffer_append_byte(out, plain[special - letters]);
            text++;
        } else if (end - text > 3 && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
                   isxdigit((unsigned char)text[3])) {
            buffer_append_byte(out, (int)strtol((char[]){text[2], text[3], 0}, NULL, 16));
            text += 3;
        } else {
            return error_set(err, "a backslash must start \\\\, \\n, \\t or \\xNN");
        }
    }
    return buffer_check(out, err);
}
