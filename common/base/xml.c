#include "common/base/xml.h"

#include <libxml/parser.h>
#include <string.h>

xmlDoc *xml_parse(const char *bytes, size_t size, struct error *err)
{
    xmlResetLastError();

    xmlDoc *document = xmlReadMemory(bytes, (int)size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                         XML_PARSE_NOCDATA);
    const xmlError *fault = xmlGetLastError();
    const char *why = fault && fault->message ? fault->message : "there is no XML";

    if (!document)
        error_set(err, "line %d: %.*s", fault ? fault->line : 1, (int)strcspn(why, "\n"), why);
    return document;
}

const char *xml_text(const xmlNode *node)
{
    return node && node->children && node->children->type == XML_TEXT_NODE
               ? (const char *)node->children->content
               : "";
}

const char *xml_attribute(const xmlNode *node, const char *name)
{
    const xmlAttr *attribute = xmlHasProp(node, (const xmlChar *)name);

    return attribute && attribute->type == XML_ATTRIBUTE_NODE ? xml_text((const xmlNode *)attribute)
                                                              : "";
}

const xmlNode *xml_next(const xmlNode *node, const char *name)
{
    while (node && !xml_is(node, name))
        node = node->next;
    return node;
}
