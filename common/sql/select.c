#include "common/sql/select.h"

#include "common/sql/where.h"

static const struct table *accept_table(struct token *token, struct catalog *catalog,
                                        char vdb[TABLE_MAX_NAME + 1])
{
    char name[TABLE_MAX_NAME + 1];

    if (!token_accept_table(token, vdb, name))
        return NULL;
    return catalog->find(catalog, *vdb ? vdb : NULL, name);
}

static bool plan_star(struct scan *scan, bool metadata)
{
    struct error ignored;

    for (size_t i = 0; i < scan->table->columns.count; i++) {
        const struct column *column = &scan->table->columns.items[i];

        if ((metadata || !column->metadata) && scan_add_output(scan, i, column->name, &ignored) < 0)
            return false;
    }
    return true;
}

static bool plan_item(struct token *token, struct scan *scan)
{
    char name[TABLE_MAX_NAME + 1];
    struct error ignored;

    if (token_accept(token, "*"))
        return plan_star(scan, false);
    if (token_accept(token, "**"))
        return plan_star(scan, true);

    bool has_plus = token_accept(token, "+");
    int column = token_accept_name(token, name) ? table_find_column(scan->table, name) : -1;
    if (column < 0 || (has_plus && !scan->table->columns.items[column].is_computed))
        return false;
    memcpy(name, scan->table->columns.items[column].name, sizeof name);
    if (token_accept(token, "AS") && !token_accept_name(token, name))
        return false;
    return scan_add_output(scan, (size_t)column, name, &ignored) == 0;
}

static bool plan(const char *sql, struct catalog *catalog, struct scan *scan)
{
    struct token item = token_at(sql), rest = item;
    char vdb[TABLE_MAX_NAME + 1];
    struct error ignored;

    if (!token_accept(&item, "SELECT"))
        return false;
    while (rest.kind != TOKEN_END && !token_accept(&rest, "FROM"))
        rest = token_after(rest);
    if (!(scan->table = accept_table(&rest, catalog, vdb)))
        return false;
    do {
        if (!plan_item(&item, scan))
            return false;
    } while (token_accept(&item, ","));
    return token_is(item, "FROM") &&
           sql_parse_where(rest, scan->table, &scan->where, &ignored) == 0;
}

bool sql_plan_scan(const char *sql, struct catalog *catalog, struct scan *scan)
{
    if (plan(sql, catalog, scan))
        return true;
    scan_free(scan);
    return false;
}

int sql_check_row_by_row(const char *sql, struct error *err)
{
    struct token previous = token_at(sql);
    bool after_from = false;
    int depth = 0;

    if (token_is(previous, "WITH VALUES"))
        return error_set(err, "a continuous query must begin with SELECT");
    for (struct token token = token_after(previous); token.kind != TOKEN_END;
         previous = token, token = token_after(token)) {
        const char *refused = NULL;

        depth += token_is(token, "(") - token_is(token, ")");
        after_from |= token_is(token, "FROM") && !token_is(previous, "DISTINCT");
        if (token_is(token, "GROUP HAVING") || (token_is(token, "OVER") && token_is(previous, ")")))
            refused = "aggregates";
        else if (token_is(token, "ORDER LIMIT"))
            refused = "ORDER BY or LIMIT";
        else if (token_is(token, "DISTINCT") && token_is(previous, "SELECT"))
            refused = "DISTINCT";
        else if (token_is(token, "SELECT JOIN UNION INTERSECT EXCEPT") ||
                 (token_is(token, ",") && after_from && !depth))
            refused = "joins or subqueries";
        if (refused)
            return error_set(err, "a continuous query sees each row alone, so it cannot use %s",
                             refused);
    }
    return 0;
}

int sql_visit_tables(const char *sql, struct catalog *catalog, sql_table_visitor *visit,
                     void *context, struct error *err)
{
    for (struct token token = token_at(sql); token.kind != TOKEN_END; token = token_after(token)) {
        if (!token_is(token, "FROM JOIN IN , ("))
            continue;

        char vdb[TABLE_MAX_NAME + 1];
        struct token name = token_after(token);
        const struct table *table = accept_table(&name, catalog, vdb);
        if (table && visit(context, *vdb ? vdb : NULL, table, err) < 0)
            return -1;
    }
    return 0;
}
