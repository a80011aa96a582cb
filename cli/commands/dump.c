/* A VDB's definitions as a script. It uses only R-GMA 6's operations, so it can read such a server.
 */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "common/sql/quote.h"
#include "librgma/definition.h"

static int add_rules(const struct table_name *table, struct buffer *out, bool *none,
                     struct error *err)
{
    text_list rules = {0};
    int status = call_get_rules(table, &rules, err);

    buffer_append_text(out, "\nrules delete all\n");
    for (size_t i = 0; i < rules.count; i++) {
        buffer_append_text(out, "rules add ");
        for (const char *at = rules.items[i]; *at; at++) /* a line end would start a command */
            buffer_append_byte(out, *at == '\n' || *at == '\r' ? ' ' : *at);
        buffer_append_byte(out, '\n');
    }
    *none = !rules.count;
    text_list_free(&rules);
    return status;
}

static void add_table(const struct table *table, struct buffer *out)
{
    char type[COLUMN_TYPE_SIZE];
    size_t keys = 0;

    for (size_t i = 0; i < table->columns.count && !table->columns.items[i].metadata; i++) {
        const struct column *column = &table->columns.items[i];

        buffer_append_text(out, i ? ", " : " (");
        sql_append_name(out, column->name);
        buffer_printf(out, " %s%s", column_spell_type(column, type),
                      column->not_null ? " NOT NULL" : "");
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].key) {
            buffer_append_text(out, keys++ ? ", " : ", PRIMARY KEY (");
            sql_append_name(out, table->columns.items[i].name);
        }
    }
    buffer_append_text(out, keys ? "))" : ")");
}

static void add_view(const struct table *view, const char *base, struct buffer *out)
{
    for (size_t i = 0; i < view->columns.count; i++) {
        buffer_append_text(out, i ? ", " : " AS SELECT ");
        sql_append_name(out, view->columns.items[i].name);
    }
    buffer_append_text(out, " FROM ");
    sql_append_name(out, base);
}

/* The reply has an index's name and a column's, for each column of each index. */
static int add_indexes(const struct table_name *table, struct buffer *out, struct error *err)
{
    struct reply reply = {0};
    int rows = call_ask(call_about(table, "getTableIndexes"), 2, &reply, err) < 0
                   ? -1
                   : reply_rows(&reply, 2, 2, err);

    for (int i = 0; i < rows; i++) {
        const char *const *cells = &reply.cells.items[2 * i];

        if (!i || strcmp(cells[0], cells[-2]) != 0) {
            buffer_append_text(out, "CREATE INDEX ");
            sql_append_name(out, cells[0]);
            buffer_append_text(out, " ON ");
            sql_append_name(out, table->name);
            buffer_append_text(out, " (");
        }
        sql_append_name(out, cells[1]);
        buffer_append_text(out, i + 1 < rows && !strcmp(cells[0], cells[2]) ? ", " : ");\n");
    }
    reply_free(&reply);
    return rows;
}

static int add_relation(const struct table_name *table, const struct table *definition,
                        const char *base, struct buffer *out, struct error *err)
{
    bool no_rules;

    if (add_rules(table, out, &no_rules, err) < 0)
        return -1;
    buffer_append_text(out, *base ? "CREATE VIEW " : "CREATE TABLE ");
    sql_append_name(out, table->name);
    if (*base)
        add_view(definition, base, out);
    else
        add_table(definition, out);
    buffer_append_text(out, ";\n");
    if (no_rules) { /* or it would keep those that its creator gets */
        buffer_append_text(out, "rules store ");
        sql_append_name(out, table->name);
        buffer_append_byte(out, '\n');
    }
    return *base ? 0 : add_indexes(table, out, err);
}

int run_dump(struct invocation *call)
{
    const char *vdb = call->session->vdb;
    struct buffer tables = {0}, views = {0}, quoted = {0};
    struct reply names = {0};
    int status = invocation_end(call) < 0 ? -1 : call_list_tables(vdb, &names, &call->err);

    for (size_t i = 0; status >= 0 && i < names.cells.count; i++) {
        char base[TABLE_MAX_NAME + 1];
        struct table definition = {0};
        struct table_name table;

        buffer_clear(&quoted);
        sql_append_name(&quoted, names.cells.items[i]);

        struct token name = token_at(buffer_text(&quoted));
        status =
            session_read_table(call->session, &name, &table, &call->err) < 0 ||
                    definition_fetch(NULL, table.full, &definition, base, &call->err) < 0
                ? -1
                : add_relation(&table, &definition, base, *base ? &views : &tables, &call->err);
        table_free(&definition);
    }
    call->err.place = NULL;
    if (status >= 0 && (tables.failed || views.failed))
        status = error_no_memory(&call->err);
    if (status >= 0 && (printf("# The tables of the VDB %s. To make them: rgma -f FILE %s\n%s%s",
                               vdb, vdb, buffer_text(&tables), buffer_text(&views)) < 0 ||
                        fflush(stdout)))
        status = error_system(&call->err, "cannot write the script");
    buffer_free(&tables);
    buffer_free(&views);
    buffer_free(&quoted);
    reply_free(&names);
    return status;
}
