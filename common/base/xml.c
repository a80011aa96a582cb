#include "common/base/xml.h"

#include <expat.h>
#include <limits.h>
#include <stdlib.h>

struct reading {
    XML_Parser parser;
    struct xml *root, *open;
    bool failed; /* for want of memory */
};

static size_t line_of(XML_Parser parser)
{
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
    return XML_GetCurrentLineNumber64(parser);
#else
    return XML_GetCurrentLineNumber(parser);
#endif
}

static void on_start(void *context, const char *name, const char **attributes)
{
    struct reading *reading = context;
    struct xml *parent = reading->open, *node;
    size_t size = sizeof *node + strlen(name) + 2;

    for (const char **text = attributes; *text; text++)
        size += strlen(*text) + 1;
    if ((reading->failed = reading->failed || !(node = calloc(1, size))))
        return;
    for (char *end = stpcpy(node->name, name); *attributes; attributes++)
        end = stpcpy(end + 1, *attributes);
    node->line = line_of(reading->parser);
    node->parent = parent;
    reading->open = node;
    if (!parent) {
        reading->root = node;
        return;
    }
    *(parent->children ? &parent->last_child->next : &parent->children) = node;
    parent->last_child = node;
}

static void on_text(void *context, const char *text, int size)
{
    struct reading *reading = context;

    if (!reading->failed && !reading->open->children) {
        buffer_append(&reading->open->text, text, (size_t)size);
        buffer_text(&reading->open->text);
        reading->failed = reading->open->text.failed;
    }
}

static void on_end(void *context, const char *)
{
    struct reading *reading = context;

    if (!reading->failed)
        reading->open = reading->open->parent;
}

/* Entities and default attributes would let a short document stand for a huge one. */
static void on_doctype(void *context, const char *, const char *, const char *, int has_definitions)
{
    if (has_definitions)
        XML_StopParser(((struct reading *)context)->parser, false);
}

static int explain(XML_Parser parser, struct error *err)
{
    enum XML_Error code = XML_GetErrorCode(parser);

    if (code == XML_ERROR_NO_MEMORY)
        return error_no_memory(err);
    return error_set(err, "line %zu: %s", line_of(parser),
                     code == XML_ERROR_ABORTED ? "a DOCTYPE may not define anything"
                                               : XML_ErrorString(code));
}

struct xml *xml_parse(const char *bytes, size_t size, struct error *err)
{
    struct reading reading = {.parser = XML_ParserCreate(NULL)};
    int status = 0;

    if (!reading.parser) {
        error_no_memory(err);
        return NULL;
    }
    XML_SetUserData(reading.parser, &reading);
    XML_SetElementHandler(reading.parser, on_start, on_end);
    XML_SetCharacterDataHandler(reading.parser, on_text);
    XML_SetStartDoctypeDeclHandler(reading.parser, on_doctype);
    if (size > INT_MAX)
        status = error_set(err, "it is larger than 2 GB");
    else if (!XML_Parse(reading.parser, bytes, (int)size, true))
        status = explain(reading.parser, err);
    else if (reading.failed)
        status = error_no_memory(err);
    XML_ParserFree(reading.parser);
    if (status < 0)
        xml_free(reading.root);
    return status < 0 ? NULL : reading.root;
}

/* Without recursion, since the sender chooses the depth. */
void xml_free(struct xml *root)
{
    for (struct xml *node = root, *next; node; node = next) {
        if (node->children)
            node->last_child->next = node->next;
        next = node->children ? node->children : node->next;
        buffer_free(&node->text);
        free(node);
    }
}

const char *xml_text(const struct xml *node)
{
    return node && node->text.data ? node->text.data : "";
}

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

const char *xml_attribute(const struct xml *node, const char *name)
{
    for (const char *at = after(node->name); *at; at = after(after(at)))
        if (!strcmp(at, name))
            return after(at);
    return "";
}

const struct xml *xml_next(const struct xml *node, const char *name)
{
    while (node && !xml_is(node, name))
        node = node->next;
    return node;
}
