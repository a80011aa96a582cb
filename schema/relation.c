#include "schema/relation.h"

#include "schema/rules.h"

#include <stdio.h>

json_t *column_to_json(const struct column *column)
{
    return json_pack("{ss ss si sb sb ss}", "name", column->name, "type",
                     sql_type_name(column->sql_type), "size", column->max_length, "notNull",
                     column->not_null, "key", column->key, "alias", column->alias);
}

static int add_own_column(struct table *table, const json_t *json, struct error *err)
{
    struct column column = {.max_length = (int)json_integer_value(json_object_get(json, "size")),
                            .not_null = json_is_true(json_object_get(json, "notNull")),
                            .key = json_is_true(json_object_get(json, "key"))};

    snprintf(column.name, sizeof column.name, "%s", json_text_at(json, "name"));
    snprintf(column.alias, sizeof column.alias, "%s", json_text_at(json, "alias"));
    if (!column_set_type(&column, json_text_at(json, "type")))
        return error_set(err, "column %s has an unknown type", column.name);
    return table_add_column(table, &column, err);
}

static int add_base_column(struct table *table, const struct table *base, const json_t *name,
                           struct error *err)
{
    int index = table_need_column(base, json_is_string(name) ? json_string_value(name) : "", err);

    return index < 0 ? -1 : table_add_column(table, &base->columns.items[index], err);
}

/* Without a base it makes the table. */
static int add_columns(struct table *table, const struct table *base, const json_t *json,
                       struct error *err)
{
    const json_t *columns = json_object_get(json, "columns"), *column;
    size_t i;

    if (!json_array_size(columns))
        return error_set(err, "it needs at least one column");
    json_array_foreach (columns, i, column)
        if ((base ? add_base_column(table, base, column, err)
                  : add_own_column(table, column, err)) < 0)
            return -1;
    return base ? 0 : table_add_metadata(table, err);
}

static int add_relation(struct definition *definition, const char *vdb, const json_t *json,
                        struct error *err)
{
    struct relation *base = definition->relations, *relation = &base[definition->count++];
    struct table *table = &relation->table;

    *relation = (struct relation){
        .base = base, .rules = json_object_get(json, "rules"), .definition = definition};
    snprintf(table->name, sizeof table->name, "%s", json_text_at(json, "name"));
    snprintf(table->full_name, sizeof table->full_name, "%s.%s", vdb, table->name);
    if (add_columns(table, relation == base ? NULL : &base->table, json, err) < 0 ||
        rules_check(relation->rules, &base->table, err) < 0)
        return error_prefix(err, "%s %s", relation == base ? "table" : "view", table->name);
    return 0;
}

static int check_index(const struct table *base, const json_t *index, struct error *err)
{
    struct table columns = {0};
    int status = add_columns(&columns, base, index, err);

    table_free(&columns);
    return status < 0 ? error_prefix(err, "index %s", json_text_at(index, "name")) : 0;
}

static int add_parts(struct definition *definition, const char *vdb, struct error *err)
{
    const json_t *part;
    size_t i;

    if (add_relation(definition, vdb, definition->document, err) < 0)
        return -1;
    json_array_foreach (json_object_get(definition->document, "views"), i, part)
        if (add_relation(definition, vdb, part, err) < 0)
            return -1;
    json_array_foreach (json_object_get(definition->document, "indexes"), i, part)
        if (check_index(&definition->relations->table, part, err) < 0)
            return -1;
    return 0;
}

size_t definition_size(const json_t *document)
{
    return 10 * json_dumpb(document, NULL, 0, JSON_COMPACT) +
           4096 * (1 + json_array_size(json_object_get(document, "views")));
}

struct definition *definition_create(const char *vdb, json_t *document, struct error *err)
{
    size_t count = 1 + json_array_size(json_object_get(document, "views"));
    struct definition *definition = malloc(sizeof *definition + count * sizeof(struct relation));

    if (!definition) {
        error_no_memory(err);
        return NULL;
    }
    *definition = (struct definition){1, json_incref(document),
                                      json_integer_value(json_object_get(document, "id")), 0,
                                      definition_size(document)};
    if (add_parts(definition, vdb, err) == 0)
        return definition;
    definition_release(definition);
    return NULL;
}

void definition_release(struct definition *definition)
{
    if (!definition || --definition->references)
        return;
    for (size_t i = 0; i < definition->count; i++)
        table_free(&definition->relations[i].table);
    json_decref(definition->document);
    free(definition);
}
