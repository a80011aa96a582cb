/* Reads XML through libxml2, which is kept from the network and from printing. */
#pragma once

#include "common/base/error.h"

#include <libxml/tree.h>
#include <stdbool.h>

/* The caller frees it with xmlFreeDoc(). */
xmlDoc *xml_parse(const char *bytes, size_t size, struct error *err);

static inline bool xml_is(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, (const xmlChar *)name);
}

/* These two are borrowed from the document, and empty if there is none. An element's text is what
 * comes before its first child. */
const char *xml_text(const xmlNode *node);
const char *xml_attribute(const xmlNode *node, const char *name);

/* The first element of that name among `node` and its later siblings, or NULL. */
const xmlNode *xml_next(const xmlNode *node, const char *name);

#define XML_EACH(child, parent, name) \
    for (const xmlNode *child = xml_next((parent)->children, name); child; \
         (child) = xml_next((child)->next, name))
