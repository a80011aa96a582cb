/* Reads XML into a tree of elements, with Expat. That loads faster than libxml2, which every run
 * of a client would notice, and it neither prints nor fetches anything. */
#pragma once

#include "common/base/buffer.h"

struct xml {
    struct xml *parent, *children, *last_child, *next;
    struct buffer text;
    size_t line;
    char name[]; /* then each attribute's name and value, and an empty name */
};

/* Returns the root. */
struct xml *xml_parse(const char *bytes, size_t size, struct error *err);
void xml_free(struct xml *root); /* accepts NULL */

static inline bool xml_is(const struct xml *node, const char *name)
{
    return !strcmp(node->name, name);
}

/* These two are borrowed from the tree, and empty if there is none. An element's text is what
 * comes before its first child. */
const char *xml_text(const struct xml *node);
const char *xml_attribute(const struct xml *node, const char *name);

/* The first element of that name among `node` and its later siblings, or NULL. */
const struct xml *xml_next(const struct xml *node, const char *name);

#define XML_EACH(child, parent, name) \
    for (const struct xml *child = xml_next((parent)->children, name); child; \
         (child) = xml_next((child)->next, name))
