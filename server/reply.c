#include "server/reply.h"

#include "common/base/text.h"

void xml_append_text(struct buffer *out, const char *name, const char *value)
{
    buffer_printf(out, " %s=\"", name);
    text_append_markup(out, value);
    buffer_append_byte(out, '"');
}

void xml_append_number(struct buffer *out, const char *name, int64_t value)
{
    buffer_printf(out, " %s=\"%lld\"", name, (long long)value);
}

void tuples_add_text(struct tuples *tuples, const char *text)
{
    tuples->count++;
    buffer_append_text(&tuples->cells, text ? "<v>" : "<n/>");
    if (text) {
        text_append_markup(&tuples->cells, text);
        buffer_append_text(&tuples->cells, "</v>");
    }
}

void tuples_add_value(struct tuples *tuples, struct value value)
{
    char scratch[VALUE_SPELLING_SIZE];

    tuples_add_text(tuples, value_spell(value, scratch));
}

void tuples_add_number(struct tuples *tuples, int64_t number)
{
    tuples_add_value(tuples, value_integer(number));
}

void tuples_add_boolean(struct tuples *tuples, bool boolean)
{
    tuples_add_text(tuples, boolean ? "true" : "false");
}

struct buffer *reply_xml(struct call *call)
{
    call->reply->type = "text/xml; charset=UTF-8";
    buffer_clear(&call->reply->body);
    return &call->reply->body;
}

int reply_tuples(struct call *call, int status, struct tuples *tuples, size_t columns)
{
    struct buffer *body = reply_xml(call);

    buffer_append_text(body, "<r");
    buffer_append(body, tuples->attributes.data, tuples->attributes.size);
    if (tuples->count != 1) {
        xml_append_number(body, "c", tuples->count ? (int64_t)columns : 0);
        xml_append_number(body, "r", tuples->count ? (int64_t)(tuples->count / columns) : 0);
    }
    buffer_append_byte(body, '>');
    buffer_append(body, tuples->cells.data, tuples->cells.size);
    buffer_append_text(body, tuples->more_to_come ? "</r>" : "<e/></r>");
    body->failed |= tuples->cells.failed || tuples->attributes.failed;
    buffer_free(&tuples->cells);
    buffer_free(&tuples->attributes);
    return status < 0 ? -1 : 0;
}

int reply_text(struct call *call, const char *text)
{
    struct tuples tuples = {0};

    tuples_add_text(&tuples, text);
    return reply_tuples(call, 0, &tuples, 1);
}

int reply_number(struct call *call, int64_t number)
{
    char scratch[VALUE_SPELLING_SIZE];

    return reply_text(call, value_spell(value_integer(number), scratch));
}

int reply_ok(struct call *call, int status)
{
    return status < 0 ? -1 : reply_text(call, "OK");
}

int reply_boolean(struct call *call, int status)
{
    return status < 0 ? -1 : reply_text(call, status ? "true" : "false");
}

int reply_resource(struct call *call, int id)
{
    struct tuples tuples = {0};

    tuples_add_number(&tuples, id);
    xml_append_number(&tuples.attributes, INTERVAL_ATTRIBUTE,
                      call->services->settings->termination_interval / SECOND);
    return reply_tuples(call, id, &tuples, 1);
}

int reply_ended(struct call *call, int status)
{
    return reply_ok(call, status < 0 && call->err.kind != ERROR_UNKNOWN_RESOURCE ? -1 : 0);
}

void reply_error(struct call *call)
{
    struct buffer *body = reply_xml(call);

    if (call->err.kind == ERROR_UNKNOWN_RESOURCE) {
        buffer_append_text(body, "<u/>");
        return;
    }
    buffer_append_text(body, call->err.kind == ERROR_TEMPORARY ? "<t" : "<p");
    xml_append_text(body, "m", call->err.message);
    xml_append_number(body, "o", (int64_t)call->stored);
    buffer_append_text(body, "/>");
}
