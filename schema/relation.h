/* A table or a view, as it was defined at one moment. Relations are immutable, and any thread may
 * share one. A change to a table makes new relations for it and for all its views. */
#pragma once

#include "common/table/table.h"

#include <jansson.h>
#include <stdatomic.h>

struct relation {
    struct table table;          /* first, so that relation_of() can find the rest */
    const struct relation *base; /* itself, for a table */
    const json_t *rules;
    struct definition *definition;
};

/* A table with its views. The document is what is stored, and what a change edits a copy of:
 *
 *     {"name", "id", "creator": a subject, if a client made it, "dropped": how many columns ever
 * were, "columns": [{"name", "type", "size", "notNull", "key", "alias"}], "rules": [text],
 *      "indexes": [{"name", "columns": [name]}], "views": [{"name", "columns": [name], "rules"}]}
 */
struct definition {
    atomic_size_t references;
    json_t *document;
    int64_t id; /* lasts through changes, but not through a drop */
    size_t count;
    size_t size;                 /* about what it takes in memory */
    struct relation relations[]; /* the table, then its views */
};

/* Shares `document`, and refuses one whose parts do not fit together. */
struct definition *definition_create(const char *vdb, json_t *document, struct error *err);
size_t definition_size(const json_t *document);
void definition_release(struct definition *definition); /* accepts NULL */

json_t *column_to_json(const struct column *column);

static inline const struct relation *relation_of(const struct table *table)
{
    return (const struct relation *)table;
}

static inline const struct relation *relation_share(const struct relation *relation)
{
    relation->definition->references++;
    return relation;
}

/* Accepts NULL. */
static inline void relation_release(const struct relation *relation)
{
    definition_release(relation ? relation->definition : NULL);
}

/* Empty if there is none. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}
