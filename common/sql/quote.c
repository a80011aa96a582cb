#include "common/sql/quote.h"

void sql_append_quoted(struct buffer *out, char mark, const char *text)
{
    buffer_append_byte(out, mark);
    for (; *text; text++) {
        if (*text == mark)
            buffer_append_byte(out, mark);
        buffer_append_byte(out, *text);
    }
    buffer_append_byte(out, mark);
}
