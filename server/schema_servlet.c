#include "common/base/log.h"
#include "producer/archive.h"
#include "server/reply.h"

enum { DEFINITION_CELLS = 7 };

/* Reads the parameters that all changes have. `rules` names the list of those, if there is one. */
static int apply(struct call *call, struct change change, const char *rules)
{
    change.vdb = call_text(call, "vdbName");
    if (rules)
        change.rule_count = http_parameters(call->request, rules, &change.rules);
    if (http_parameter(call->request, "canForward") && !call_boolean(call, "canForward") &&
        !call->failed)
        return error_set(&call->err, "canForward=false is only for servers");
    return call->failed ? -1
                        : schema_change(call->services->schema, call->caller, change, &call->err);
}

static int create_table(struct call *call)
{
    return reply_boolean(
        call,
        apply(call,
              (struct change){CREATE_TABLE, .statement = call_text(call, "createTableStatement")},
              "tableAuthz"));
}

static int create_index(struct call *call)
{
    return reply_boolean(
        call,
        apply(call,
              (struct change){CREATE_INDEX, .statement = call_text(call, "createIndexStatement")},
              NULL));
}

static int create_view(struct call *call)
{
    return reply_boolean(
        call,
        apply(call,
              (struct change){CREATE_VIEW, .statement = call_text(call, "createViewStatement")},
              "viewAuthz"));
}

/* The database's trigger removes the rows only if it has the table's definition too. */
static int drop_table(struct call *call)
{
    const char *name = call_text(call, "tableName");
    const struct relation *table =
        schema_find(call->services->schema, call_text(call, "vdbName"), name, &(struct error){0});
    int status = apply(call, (struct change){DROP_TABLE, .target = name}, NULL);

    if (status > 0 && table &&
        named_stores_drop_table(call->services->stores, table->definition->id, &call->err) < 0)
        log_line("the rows of %s stay on disk: %s", table->table.full_name, call->err.message);
    relation_release(table);
    return reply_boolean(call, status);
}

static int drop_index(struct call *call)
{
    return reply_boolean(call,
                         apply(call,
                               (struct change){DROP_INDEX, .target = call_text(call, "tableName"),
                                               .item = call_text(call, "indexName")},
                               NULL));
}

static int drop_view(struct call *call)
{
    return reply_boolean(
        call,
        apply(call,
              (struct change){DROP_VIEW, .target = call_text(call, "viewName"), .of_view = true},
              NULL));
}

static int set_rules(struct call *call)
{
    return reply_boolean(
        call, apply(call, (struct change){SET_RULES, .target = call_text(call, "tableName")},
                    "tableAuthz") < 0
                  ? -1
                  : 1);
}

static int alter(struct call *call)
{
    struct change change = {.target = call_text(call, "tableName")};

    change.of_view = call_choice(call, "tableOrView", (const char *[]){"TABLE", "VIEW"}, 2);
    change.kind =
        ADD_COLUMN + call_choice(call, "action", (const char *[]){"ADD", "DROP", "MODIFY"}, 3);
    change.item = call_text(call, "name");
    change.type = change.of_view || change.kind == DROP_COLUMN ? "" : call_text(call, "type");
    return reply_boolean(call, apply(call, change, NULL));
}

static void add_name(void *tuples, const struct relation *relation)
{
    tuples_add_text(tuples, relation->table.name);
}

static int get_all_tables(struct call *call)
{
    const char *vdb = call_text(call, "vdbName");
    struct tuples tuples = {0};

    return call->failed ? -1
                        : reply_tuples(call,
                                       schema_list(call->services->schema, call->caller, vdb,
                                                   add_name, &tuples, &call->err),
                                       &tuples, 1);
}

static int list_vdbs(struct call *call)
{
    json_t *vdbs = schema_vdbs(call->services->schema);
    struct tuples tuples = {0};

    for (size_t i = 0; i < json_array_size(vdbs); i++)
        tuples_add_text(&tuples, json_text_at(json_array_get(vdbs, i), "name"));
    json_decref(vdbs);
    return reply_tuples(call, 0, &tuples, 1);
}

typedef int describer(struct call *call, const struct relation *relation, struct tuples *tuples);

static int describe(struct call *call, describer *add_cells, size_t columns)
{
    const char *vdb = call_text(call, "vdbName"), *name = call_text(call, "tableName");
    const struct relation *relation =
        call->failed ? NULL
                     : schema_describe(call->services->schema, call->caller, vdb, name, &call->err);
    struct tuples tuples = {0};
    int status = relation ? add_cells(call, relation, &tuples) : -1;

    relation_release(relation);
    return reply_tuples(call, status, &tuples, columns);
}

/* R-GMA 6's clients fail on a type that they do not know. */
static int add_columns(struct call *call, const struct relation *relation, struct tuples *tuples)
{
    bool exact = http_parameter(call->request, "exactTypes") && call_boolean(call, "exactTypes");

    for (size_t i = 0; i < relation->table.columns.count; i++) {
        const struct column *column = &relation->table.columns.items[i];
        enum sql_type type = column->sql_type;

        tuples_add_text(tuples, call_text(call, "tableName"));
        tuples_add_text(tuples, column->name);
        tuples_add_text(tuples, sql_type_name(exact                ? type
                                              : type == SQL_BIGINT ? SQL_INTEGER
                                              : type == SQL_TEXT   ? SQL_VARCHAR
                                                                   : type));
        tuples_add_number(tuples, column->max_length);
        tuples_add_boolean(tuples, column->not_null);
        tuples_add_boolean(tuples, column->key);
        tuples_add_text(tuples, relation == relation->base ? NULL : relation->base->table.name);
    }
    return -call->failed;
}

static int add_indexes(struct call *call, const struct relation *relation, struct tuples *tuples)
{
    const json_t *index, *column;
    size_t i, k;

    if (relation != relation->base)
        return error_set(&call->err, "%s is a view, and has no indexes", relation->table.full_name);
    json_array_foreach (json_object_get(relation->definition->document, "indexes"), i, index) {
        json_array_foreach (json_object_get(index, "columns"), k, column) {
            tuples_add_text(tuples, json_text_at(index, "name"));
            tuples_add_text(tuples, json_string_value(column));
        }
    }
    return 0;
}

static int add_rules(struct call *, const struct relation *relation, struct tuples *tuples)
{
    for (size_t i = 0; i < json_array_size(relation->rules); i++)
        tuples_add_text(tuples, json_string_value(json_array_get(relation->rules, i)));
    return 0;
}

static int get_table_definition(struct call *call)
{
    return describe(call, add_columns, DEFINITION_CELLS);
}

static int get_table_indexes(struct call *call)
{
    return describe(call, add_indexes, 2);
}

static int get_rules(struct call *call)
{
    return describe(call, add_rules, 1);
}

const struct operation schema_operations[] = {
    {"createTable", create_table, AT(SCHEMA)},
    {"createIndex", create_index, AT(SCHEMA)},
    {"createView", create_view, AT(SCHEMA)},
    {"dropTable", drop_table, AT(SCHEMA)},
    {"dropIndex", drop_index, AT(SCHEMA)},
    {"dropView", drop_view, AT(SCHEMA)},
    {"alter", alter, AT(SCHEMA)},
    {"setAuthorizationRules", set_rules, AT(SCHEMA)},
    {"listVdbs", list_vdbs, AT(SCHEMA)},
    {"getAllTables", get_all_tables, AT(SCHEMA)},
    {"getTableDefinition", get_table_definition, AT(SCHEMA)},
    {"getTableIndexes", get_table_indexes, AT(SCHEMA)},
    {"getAuthorizationRules", get_rules, AT(SCHEMA)},
    {0},
};
