#include "common/sql/create.h"
#include "server/reply.h"

static int create_table(struct call *call)
{
    const char *vdb = call_text(call, "vdbName");
    const char *statement = call_text(call, "createTableStatement");
    int changed =
        call->failed ? -1 : schema_create_table(call->services->schema, vdb, statement, &call->err);

    return changed < 0 ? -1 : reply_text(call, changed ? "true" : "false");
}

static int get_all_tables(struct call *call)
{
    const char *vdb = call_text(call, "vdbName");
    struct tuples tuples = {0};
    table_list tables = {0};
    int status = call->failed ? -1 : schema_list(call->services->schema, vdb, &tables, &call->err);

    for (size_t i = 0; status == 0 && i < tables.count; i++)
        tuples_add_text(&tuples, tables.items[i]->name);
    free(tables.items);
    return status < 0 ? -1 : reply_tuples(call, &tuples, 1);
}

static int get_table_definition(struct call *call)
{
    const struct table *table = call_table(call);
    struct tuples tuples = {0};

    if (!table)
        return -1;
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];

        tuples_add_text(&tuples, table->name);
        tuples_add_text(&tuples, column->name);
        tuples_add_text(&tuples, column_type_name(column));
        tuples_add_number(&tuples, column->max_length);
        tuples_add_boolean(&tuples, column->not_null);
        tuples_add_boolean(&tuples, column->key);
        tuples_add_text(&tuples, NULL);
    }
    return reply_tuples(call, &tuples, DEFINITION_CELLS);
}

const struct operation schema_operations[] = {
    {"createTable", create_table},
    {"getAllTables", get_all_tables},
    {"getTableDefinition", get_table_definition},
    {0},
};
