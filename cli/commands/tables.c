/* Creating, changing and describing tables, views and indexes. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/explain.h"
#include "cli/output.h"
#include "common/sql/quote.h"
#include "librgma/definition.h"

/* The schema takes names without their VDB. It is blanked, so that the server's positions hold. */
static int take_table(struct invocation *call, struct buffer *statement, struct table_name *table)
{
    struct token first = call->rest, dot = token_after(first);

    if (invocation_table(call, table) < 0)
        return -1;
    if (!statement->size)
        buffer_append_text(statement, call->text);
    if (token_is_symbol(dot, '.') && !statement->failed)
        memset(statement->data + (first.text - call->text), ' ',
               (size_t)(dot.text + 1 - first.text));
    return buffer_check(statement, &call->err);
}

/* Blanks the VDB of the table after `keyword` too, and gives that table. */
static int take_base(struct invocation *call, const char *keyword, struct buffer *statement,
                     struct table_name *base)
{
    while (call->rest.kind != TOKEN_END && !token_is(call->rest, keyword))
        call->rest = token_after(call->rest);
    return token_expect(&call->rest, keyword, &call->err) < 0 ? -1
                                                              : take_table(call, statement, base);
}

/* Without a rule, the rows would be closed even to their creator. */
static int add_rules(struct invocation *call, struct request *request, const char *parameter,
                     const char *action)
{
    const text_list *rules = &call->session->rules;
    struct buffer own = {0};
    struct reply reply = {0};

    for (size_t i = 0; i < rules->count; i++)
        request_add_text(request, parameter, rules->items[i]);
    if (rules->count)
        return 0;

    int count = call_ask(call_request("RGMAService", "getSubject", NULL), 1, &reply, &call->err);
    if (count > 0 && reply.cells.items[0]) {
        buffer_append_text(&own, ":[DN]=");
        sql_append_quoted(&own, '\'', reply.cells.items[0]);
        buffer_printf(&own, ":%s", action);
        request_add_text(request, parameter, buffer_text(&own));
    }
    buffer_free(&own);
    reply_free(&reply);
    return count;
}

static int create_with_rules(struct invocation *call, bool view, const struct table_name *table,
                             struct buffer *statement)
{
    struct request request = call_schema(
        table->vdb, view ? "createView" : "createTable",
        WITH(view ? "createViewStatement" : "createTableStatement", buffer_text(statement)));
    text_list stored = {0};

    if (add_rules(call, &request, view ? "viewAuthz" : "tableAuthz", view ? "R" : "RW") < 0) {
        request_free(&request);
        return -1;
    }
    if (call_do(request, &call->err) < 0)
        return -1;
    call_get_rules(table, &stored, &(struct error){0}); /* its own rules may hide them */
    say_title(call->session, "%s %s created with authz rules:", view ? "View" : "Table",
              table->full);
    for (size_t i = 0; i < stored.count; i++)
        say_title(call->session, "  %s", stored.items[i]);
    text_list_free(&stored);
    return 0;
}

static int create(struct invocation *call, bool view)
{
    struct buffer statement = {0};
    struct table_name table, base;
    bool failed = take_table(call, &statement, &table) < 0 ||
                  (view && take_base(call, "FROM", &statement, &base) < 0) ||
                  create_with_rules(call, view, &table, &statement) < 0;

    buffer_free(&statement);
    return -failed;
}

int run_create_table(struct invocation *call)
{
    return create(call, false);
}

int run_create_view(struct invocation *call)
{
    return create(call, true);
}

int run_create_index(struct invocation *call)
{
    struct buffer statement = {0};
    struct table_name base;
    bool failed = take_base(call, "ON", &statement, &base) < 0 ||
                  call_do(call_schema(base.vdb, "createIndex",
                                      WITH("createIndexStatement", buffer_text(&statement))),
                          &call->err) < 0;

    buffer_free(&statement);
    return -failed;
}

static int alter(struct invocation *call, const char *kind)
{
    char action[TABLE_MAX_NAME + 1], column[TABLE_MAX_NAME + 1];
    struct table_name table;

    if (invocation_table(call, &table) < 0)
        return -1;
    if (!token_is(call->rest, "ADD DROP MODIFY"))
        return token_unexpected(call->rest, "add, drop or modify", &call->err);

    bool typed = *kind == 'T' && !token_is(call->rest, "DROP");
    token_accept_name(&call->rest, action);
    token_accept(&call->rest, "COLUMN");
    if (token_expect_name(&call->rest, column, &call->err) < 0 ||
        (!typed && invocation_end(call) < 0))
        return -1;

    int status = call_do(call_schema(table.vdb, "alter",
                                     WITH("tableName", table.name, "tableOrView", kind, "action",
                                          action, "name", column, "type", call->rest.text)),
                         &call->err);
    char *place = strstr(call->err.message, PLACE); /* it counts from the type */
    if (status < 0 && place) {
        *place = '\0';
        call->err.place = call->rest.text;
    }
    return status;
}

int run_alter_table(struct invocation *call)
{
    return alter(call, "TABLE");
}

int run_alter_view(struct invocation *call)
{
    return alter(call, "VIEW");
}

/* The schema drops what does not exist without a word, which would hide a typing mistake. */
static int drop(struct invocation *call, const char *operation, const char *parameter)
{
    bool may_lack = token_is(call->rest, "IF") && token_is(token_after(call->rest), "EXISTS");
    struct table_name table;
    struct reply reply = {0};

    if (may_lack)
        call->rest = token_after(token_after(call->rest));
    if (invocation_table(call, &table) < 0 || invocation_end(call) < 0)
        return -1;

    int status = call_ask(call_schema(table.vdb, operation, WITH(parameter, table.name)), 1, &reply,
                          &call->err);
    if (status > 0 && !may_lack && !reply_is_true(reply.cells.items[0]))
        status = error_set(&call->err, "no such table: %s", table.full);
    reply_free(&reply);
    return status;
}

int run_drop_table(struct invocation *call)
{
    return drop(call, "dropTable", "tableName");
}

int run_drop_view(struct invocation *call)
{
    return drop(call, "dropView", "viewName");
}

int run_drop_index(struct invocation *call)
{
    char index[TABLE_MAX_NAME + 1];
    struct table_name table;

    if (token_expect_name(&call->rest, index, &call->err) < 0 ||
        token_expect(&call->rest, "ON", &call->err) < 0 || invocation_table(call, &table) < 0 ||
        invocation_end(call) < 0)
        return -1;
    return call_do(
        call_schema(table.vdb, "dropIndex", WITH("tableName", table.name, "indexName", index)),
        &call->err);
}

static int fetch(struct invocation *call, struct table *definition, char base[TABLE_MAX_NAME + 1])
{
    struct table_name table;

    return invocation_table(call, &table) < 0 || invocation_end(call) < 0
               ? -1
               : definition_fetch(NULL, table.full, definition, base, &call->err);
}

int run_describe(struct invocation *call)
{
    static char types[TABLE_MAX_COLUMNS + METADATA_COUNT][COLUMN_TYPE_SIZE];
    static const char *cells[COUNT_OF(types)][4];
    char base[TABLE_MAX_NAME + 1];
    struct table table = {0};
    int status = fetch(call, &table, base);

    for (size_t i = 0; i < table.columns.count; i++) {
        const struct column *column = &table.columns.items[i];

        memcpy(cells[i],
               (const char *[]){column->name, column_spell_type(column, types[i]),
                                column->key ? "True" : "False",
                                column->not_null ? "True" : "False"},
               sizeof cells[i]);
    }
    if (status == 0) {
        say_title(call->session, *base ? "View %s is on table %s" : "Table %s%s", table.name, base);
        status = output_cells(call->session, WITH("Column name", "Type", "Primary key", "Not NULL"),
                              cells[0], table.columns.count, &call->err);
    }
    table_free(&table);
    return status;
}

int run_show_columns(struct invocation *call)
{
    struct buffer line = {0};
    struct table table = {0};
    int status = fetch(call, &table, NULL);

    for (size_t i = 0; i < table.columns.count; i++)
        if (!table.columns.items[i].metadata)
            buffer_printf(&line, "%s%s", line.size ? "," : "", table.columns.items[i].name);
    if (status == 0)
        say("%s", buffer_text(&line));
    buffer_free(&line);
    table_free(&table);
    return status;
}

int run_show_tables(struct invocation *call)
{
    const struct session *session = call->session;
    struct reply reply = {0};
    int count = invocation_end(call) < 0 ? -1 : call_list_tables(session->vdb, &reply, &call->err);

    if (count >= 0 && session->format != &grid_format) {
        count = output_cells(session, WITH("Table"), reply.cells.items, (size_t)count, &call->err);
    } else if (count >= 0) {
        say(count ? "Tables in %s VDB" : "No tables defined in %s VDB", session->vdb);
        for (int i = 0; i < count; i++)
            say("  %s", reply.cells.items[i]);
    }
    reply_free(&reply);
    return count;
}
