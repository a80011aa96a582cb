#include "librgma/reply.h"

#include <libxml/parser.h>
#include <string.h>

static bool is_named(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, (const xmlChar *)name);
}

static int read_cells(struct reply *reply, const xmlNode *root, struct error *err)
{
    for (const xmlNode *node = root->children; node; node = node->next) {
        bool null = is_named(node, "n");

        if (!null && !is_named(node, "v"))
            continue;

        char *cell = null ? NULL : (char *)xmlNodeGetContent(node);
        if ((!null && !cell) || !ARRAY_PUSH(reply->cells, cell)) {
            xmlFree(cell);
            return error_no_memory(err);
        }
    }
    return 0;
}

static int read_error(struct reply *reply, const xmlNode *root, struct error *err)
{
    char *message = (char *)xmlGetProp(root, (const xmlChar *)"m");
    char *completed = (char *)xmlGetProp(root, (const xmlChar *)"o");

    reply->completed = completed ? strtoul(completed, NULL, 10) : 0;
    error_raise(err, is_named(root, "t") ? ERROR_TEMPORARY : ERROR_PERMANENT, "%s",
                message ? message : "the server's reply is not R-GMA's");
    xmlFree(message);
    xmlFree(completed);
    return -1;
}

int reply_parse(struct reply *reply, struct error *err)
{
    /* Nearly every reply is this one. */
    if (!strcmp(buffer_text(&reply->body), "<r><v>OK</v><e/></r>"))
        return 0;

    xmlDoc *document = xmlReadMemory(reply->body.data, (int)reply->body.size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlNode *root = xmlDocGetRootElement(document);
    int status;

    if (!root)
        status = error_temporary(err, "the server's reply is not XML");
    else if (is_named(root, "u"))
        status = error_raise(err, ERROR_UNKNOWN_RESOURCE, "Unknown resource.");
    else
        status = (is_named(root, "r") ? read_cells : read_error)(reply, root, err);
    xmlFreeDoc(document);
    return status;
}

void reply_clear(struct reply *reply)
{
    while (reply->cells.count)
        xmlFree(reply->cells.items[--reply->cells.count]);
    buffer_clear(&reply->body);
    reply->warning = NULL;
    reply->ended = false;
    reply->completed = 0;
}

void reply_free(struct reply *reply)
{
    reply_clear(reply);
    free(reply->cells.items);
    buffer_free(&reply->body);
}
