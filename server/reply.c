#include "server/reply.h"

#include "common/base/text.h"

#define XML_CONTENT_TYPE "text/xml; charset=UTF-8"

/* R-GMA's clients know only the named entities, and libxml2's writer also uses numbered ones. */
static void append_escaped(struct buffer *out, const char *text)
{
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    struct buffer clean = {0};

    text_append_utf8(&clean, text);
    for (const char *at = buffer_text(&clean); *at; at++) {
        const char *found = strchr(special, *at);

        if (found)
            buffer_append_text(out, entities[found - special]);
        else if ((unsigned char)*at >= ' ' || strchr("\t\n\r", *at))
            buffer_append_byte(out, *at);
    }
    out->failed |= clean.failed;
    buffer_free(&clean);
}

void tuples_add_text(struct tuples *tuples, const char *text)
{
    tuples->count++;
    buffer_append_text(&tuples->cells, text ? "<v>" : "<n/>");
    if (text) {
        append_escaped(&tuples->cells, text);
        buffer_append_text(&tuples->cells, "</v>");
    }
}

void tuples_add_number(struct tuples *tuples, int64_t number)
{
    char scratch[VALUE_SPELLING_SIZE];

    tuples_add_text(tuples, value_spell(value_integer(number), scratch));
}

void tuples_add_boolean(struct tuples *tuples, bool boolean)
{
    tuples_add_text(tuples, boolean ? "true" : "false");
}

int reply_tuples(struct call *call, struct tuples *tuples, size_t columns)
{
    struct buffer *body = &call->reply->body;

    call->reply->type = XML_CONTENT_TYPE;
    if (tuples->count == 1)
        buffer_append_text(body, "<r>");
    else
        buffer_printf(body, "<r c=\"%zu\" r=\"%zu\">", columns, tuples->count / columns);
    buffer_append(body, tuples->cells.data, tuples->cells.size);
    buffer_append_text(body, "<e/></r>");
    body->failed |= tuples->cells.failed;
    buffer_free(&tuples->cells);
    return 0;
}

int reply_text(struct call *call, const char *text)
{
    struct tuples tuples = {0};

    tuples_add_text(&tuples, text);
    return reply_tuples(call, &tuples, 1);
}

int reply_number(struct call *call, int64_t number)
{
    struct tuples tuples = {0};

    tuples_add_number(&tuples, number);
    return reply_tuples(call, &tuples, 1);
}

void reply_error(struct call *call)
{
    struct buffer *body = &call->reply->body;

    call->reply->type = XML_CONTENT_TYPE;
    buffer_clear(body);
    if (call->err.kind == ERROR_UNKNOWN_RESOURCE) {
        buffer_append_text(body, "<u/>");
        return;
    }
    buffer_append_text(body, call->err.kind == ERROR_TEMPORARY ? "<t m=\"" : "<p m=\"");
    append_escaped(body, call->err.message);
    buffer_printf(body, "\" o=\"%zu\"/>", call->stored);
}
