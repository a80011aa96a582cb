#include "common/sql/create.h"

#include "common/base/text.h"
#include "common/sql/token.h"

#include <strings.h>

int sql_check_name(const char *name, bool of_column, struct error *err)
{
    if (!*name || strlen(name) > TABLE_MAX_NAME || !text_is_printable(name) || strchr(name, '.'))
        return error_set(
            err,
            "\"%.140s\" cannot be a name: it needs 1 to %d bytes of printable UTF-8, and no dot",
            name, TABLE_MAX_NAME);
    if (!strncasecmp(name, of_column ? "Rgma" : "sqlite_", of_column ? 4 : 7))
        return error_set(err, "%s: names that begin with %s are reserved", name,
                         of_column ? "Rgma" : "sqlite_");
    return 0;
}

static int parse_new_name(struct token *token, char *name, bool of_column, struct error *err)
{
    if (token_expect_name(token, name, err) < 0 || sql_check_name(name, of_column, err) < 0)
        return -1;
    return token_is(*token, ".") ? token_unexpected(*token, "a name without its VDB", err) : 0;
}

static int parse_size(struct token *token, struct column *column, struct error *err)
{
    struct buffer text = {0};
    struct token start = *token;
    struct value size;
    bool found = token_accept_literal(token, &size, &text);
    bool limits = column->sql_type == SQL_CHAR || column->sql_type == SQL_VARCHAR ||
                  column->sql_type == SQL_TEXT;

    buffer_free(&text);
    if (!found || size.type != VALUE_INTEGER || size.integer > (int64_t)VALUE_MAX_TEXT ||
        size.integer < limits)
        return token_unexpected(start, "a size", err);
    if (limits)
        column->max_length = (int)size.integer;
    return token_expect(token, ")", err);
}

static int parse_type(struct token *token, struct column *column, struct error *err)
{
    struct token start = *token;
    char name[TABLE_MAX_NAME + 1];

    if (!token_accept_name(token, name) || !column_set_type(column, name))
        return token_unexpected(
            start,
            "a type (INTEGER, BIGINT, REAL, DOUBLE, CHAR, VARCHAR, TEXT, DATE, TIME or TIMESTAMP)",
            err);
    if (column->sql_type == SQL_DOUBLE)
        token_accept(token, "PRECISION");
    column->max_length = column->sql_type == SQL_CHAR;
    return token_accept(token, "(") ? parse_size(token, column, err) : 0;
}

static int parse_column(struct token *token, struct table *table, struct error *err)
{
    struct column column = {0};

    if (parse_new_name(token, column.name, true, err) < 0 || parse_type(token, &column, err) < 0)
        return -1;
    while (token_is(*token, "NOT PRIMARY")) {
        bool key = token_is(*token, "PRIMARY");

        *token = token_after(*token);
        if (token_expect(token, key ? "KEY" : "NULL", err) < 0)
            return -1;
        column.not_null |= !key;
        column.key |= key;
    }
    return table_add_column(table, &column, err);
}

static int parse_names(struct token *token, struct column_list *list, struct error *err)
{
    do {
        struct sql_name name;

        if (token_expect_name(token, name.text, err) < 0)
            return -1;
        if (list->columns.count == TABLE_MAX_COLUMNS)
            return error_set(err, "a list has at most %d columns", TABLE_MAX_COLUMNS);
        if (!ARRAY_PUSH(list->columns, name))
            return error_no_memory(err);
    } while (token_accept(token, ","));
    return 0;
}

/* The clause overrides what the columns said of themselves. */
static int parse_key(struct token *token, struct table *table, struct error *err)
{
    struct column_list key = {0};
    int status = token_expect(token, "KEY", err) < 0 || token_expect(token, "(", err) < 0
                     ? -1
                     : parse_names(token, &key, err);

    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].key = false;
    for (size_t i = 0; status == 0 && i < key.columns.count; i++) {
        int index = table_need_column(table, key.columns.items[i].text, err);

        if (index < 0)
            status = -1;
        else
            table->columns.items[index].key = true;
    }
    free(key.columns.items);
    return status < 0 ? -1 : token_expect(token, ")", err);
}

static int parse_start(struct token *token, const char *kind, char *name, struct error *err)
{
    if (token_expect(token, "CREATE", err) < 0 || token_expect(token, kind, err) < 0)
        return -1;
    return parse_new_name(token, name, false, err);
}

static int parse_table(struct token *token, struct table *table, struct error *err)
{
    bool key;

    if (parse_start(token, "TABLE", table->name, err) < 0 || token_expect(token, "(", err) < 0)
        return -1;
    do {
        key = token_accept(token, "PRIMARY");
        if ((key ? parse_key : parse_column)(token, table, err) < 0)
            return -1;
    } while (!key && token_accept(token, ","));
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].not_null |= table->columns.items[i].key;
    return token_expect(token, ")", err);
}

static int finish(const char *sql, struct token token, bool failed, struct error *err)
{
    return failed || token_expect_end(token, err) < 0 ? sql_locate(sql, err) : 0;
}

int sql_parse_create(const char *sql, struct table *table, struct error *err)
{
    struct token token = token_at(sql);
    int status = parse_table(&token, table, err);

    return finish(sql, token, status < 0, err);
}

int sql_parse_type(const char *sql, struct column *column, struct error *err)
{
    struct token token = token_at(sql);
    int status = parse_type(&token, column, err);

    return finish(sql, token, status < 0, err);
}

int sql_parse_create_index(const char *sql, struct column_list *index, struct error *err)
{
    struct token token = token_at(sql);
    bool failed = parse_start(&token, "INDEX", index->name, err) < 0 ||
                  token_expect(&token, "ON", err) < 0 ||
                  parse_new_name(&token, index->table, false, err) < 0 ||
                  token_expect(&token, "(", err) < 0 || parse_names(&token, index, err) < 0 ||
                  token_expect(&token, ")", err) < 0;

    return finish(sql, token, failed, err);
}

int sql_parse_create_view(const char *sql, struct column_list *view, struct error *err)
{
    struct token token = token_at(sql);
    bool failed = parse_start(&token, "VIEW", view->name, err) < 0 ||
                  token_expect(&token, "AS", err) < 0 || token_expect(&token, "SELECT", err) < 0 ||
                  (!token_accept(&token, "*") && parse_names(&token, view, err) < 0) ||
                  token_expect(&token, "FROM", err) < 0 ||
                  parse_new_name(&token, view->table, false, err) < 0;

    return finish(sql, token, failed, err);
}
