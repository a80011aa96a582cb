#include "librgma/reply.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/base/protocol.h"
#include "common/base/xml.h"

#include <limits.h>
#include <string.h>

static int64_t count_in(const struct xml *node, const char *attribute)
{
    int64_t count;

    return number_parse(xml_attribute(node, attribute), 0, INT_MAX, &count) ? count : 0;
}

static int read_cells(struct reply *reply, const struct xml *root, struct error *err)
{
    reply->interval = count_in(root, INTERVAL_ATTRIBUTE) * SECOND;
    buffer_append_text(&reply->warning, xml_attribute(root, "m"));
    for (const struct xml *node = root->children; node; node = node->next)
        if ((xml_is(node, "n") || xml_is(node, "v")) &&
            !ARRAY_PUSH(reply->cells, xml_is(node, "v") ? xml_text(node) : NULL))
            return error_no_memory(err);
    return 0;
}

int reply_parse(struct reply *reply, struct error *err)
{
    /* Nearly every reply is this one. */
    if (!strcmp(buffer_text(&reply->body), "<r><v>OK</v><e/></r>"))
        return 0;
    if (!(reply->document = xml_parse(reply->body.data, reply->body.size, err)))
        return error_temporary(err, "the server's reply is not XML");

    const struct xml *root = reply->document;
    if (xml_is(root, "r"))
        return read_cells(reply, root, err);
    if (xml_is(root, "u"))
        return error_raise(err, ERROR_UNKNOWN_RESOURCE, "Unknown resource.");
    if (!xml_is(root, "t") && !xml_is(root, "p"))
        return error_set(err, "the server's reply is not R-GMA's");
    reply->completed = (size_t)count_in(root, "o");
    return error_raise(err, xml_is(root, "t") ? ERROR_TEMPORARY : ERROR_PERMANENT, "%s",
                       xml_attribute(root, "m"));
}

void reply_clear(struct reply *reply)
{
    xml_free(reply->document);
    buffer_clear(&reply->body);
    buffer_clear(&reply->warning);
    reply->cells.count = 0;
    *reply = (struct reply){.body = reply->body, .warning = reply->warning, .cells = reply->cells};
}

void reply_free(struct reply *reply)
{
    reply_clear(reply);
    free(reply->cells.items);
    buffer_free(&reply->body);
    buffer_free(&reply->warning);
    *reply = (struct reply){0};
}

int reply_rows(const struct reply *reply, size_t width, size_t nullable, struct error *err)
{
    bool suits = reply->cells.count % width == 0;

    for (size_t i = 0; i < reply->cells.count; i++)
        suits &= reply->cells.items[i] || i % width == nullable;
    return suits ? (int)(reply->cells.count / width)
                 : error_set(err, "the server's reply has the wrong shape");
}

int reply_as_number(const struct reply *reply, struct error *err)
{
    int64_t number;

    if (reply->cells.count == 1 && reply->cells.items[0] &&
        number_parse(reply->cells.items[0], 0, INT_MAX, &number))
        return (int)number;
    return error_set(err, "the server's reply is not a number");
}
