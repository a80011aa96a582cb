#include "common/sql/create.h"

#include "common/base/number.h"
#include "common/sql/token.h"

#include <strings.h>

/* A type goes by the first name here that fits it. */
static const struct {
    const char *name;
    struct column column;
} types[] = {
    {"INTEGER", {.type = VALUE_INTEGER, .narrow = true}},
    {"INT", {.type = VALUE_INTEGER, .narrow = true}},
    {"BIGINT", {.type = VALUE_INTEGER}},
    {"DOUBLE", {.type = VALUE_REAL}},
    {"FLOAT", {.type = VALUE_REAL}},
    {"REAL", {.type = VALUE_REAL}},
    {"VARCHAR", {.type = VALUE_TEXT}},
    {"TEXT", {.type = VALUE_TEXT}},
    {"CHAR", {.type = VALUE_TEXT, .max_length = 1}},
    {"TIMESTAMP", {.type = VALUE_TIMESTAMP}},
};

const char *column_type_name(const struct column *column)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].column.type == column->type && types[i].column.narrow == column->narrow)
            return types[i].name;
    return NULL;
}

enum value_type column_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (!strcasecmp(types[i].name, name))
            return types[i].column.type;
    return VALUE_NULL;
}

static int expect(struct token *token, const char *wanted, struct error *err)
{
    return token_accept(token, wanted) ? 0 : token_unexpected(*token, wanted, err);
}

static int parse_size(struct token *token, struct column *column, struct error *err)
{
    struct buffer text = {0};
    struct token start = *token;
    struct value size;
    bool found = token_accept_literal(token, &size, &text);

    buffer_free(&text);
    if (!found || size.type != VALUE_INTEGER || size.integer > (int64_t)VALUE_MAX_TEXT ||
        size.integer < (column->type == VALUE_TEXT))
        return token_unexpected(start, "a size", err);
    if (column->type == VALUE_TEXT)
        column->max_length = (int)size.integer;
    return expect(token, ")", err);
}

static int parse_type(struct token *token, struct column *column, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        bool is_double = token_is(*token, "DOUBLE");

        if (!token_accept(token, types[i].name))
            continue;
        *column = types[i].column;
        if (is_double)
            token_accept(token, "PRECISION");
        return token_accept(token, "(") ? parse_size(token, column, err) : 0;
    }
    return token_unexpected(*token, "INTEGER, BIGINT, DOUBLE, TEXT, VARCHAR, CHAR or TIMESTAMP",
                            err);
}

static int parse_column(struct token *token, struct table *table, struct error *err)
{
    char name[TABLE_MAX_NAME + 1];
    struct column column = {0};

    if (!token_accept_name(token, name))
        return token_unexpected(*token, "a column's name", err);
    if (!strncasecmp(name, "Rgma", 4))
        return error_set(err, "column %s: names that begin with Rgma are reserved", name);
    if (parse_type(token, &column, err) < 0)
        return -1;
    memcpy(column.name, name, sizeof name);
    while (token_is(*token, "NOT PRIMARY")) {
        bool key = token_is(*token, "PRIMARY");

        *token = token_after(*token);
        if (expect(token, key ? "KEY" : "NULL", err) < 0)
            return -1;
        column.not_null = true;
        column.key |= key;
    }
    return table_add_column(table, &column, err);
}

/* The clause overrides what the columns said of themselves. */
static int parse_key(struct token *token, struct table *table, struct error *err)
{
    char name[TABLE_MAX_NAME + 1];

    if (expect(token, "KEY", err) < 0 || expect(token, "(", err) < 0)
        return -1;
    for (size_t i = 0; i < table->columns.count; i++)
        table->columns.items[i].key = false;
    do {
        if (!token_accept_name(token, name))
            return token_unexpected(*token, "a column's name", err);

        int index = table_find_column(table, name);
        if (index < 0)
            return error_set(err, "no such column: %s", name);
        table->columns.items[index].key = table->columns.items[index].not_null = true;
    } while (token_accept(token, ","));
    return expect(token, ")", err);
}

int sql_parse_create(const char *sql, struct table *table, struct error *err)
{
    struct token token = token_at(sql);
    bool key;

    if (expect(&token, "CREATE", err) < 0 || expect(&token, "TABLE", err) < 0)
        return -1;
    if (!token_accept_name(&token, table->name) || strchr(table->name, '.'))
        return token_unexpected(token, "a table's name", err);
    if (expect(&token, "(", err) < 0)
        return -1;
    do {
        key = token_accept(&token, "PRIMARY");
        if ((key ? parse_key : parse_column)(&token, table, err) < 0)
            return -1;
    } while (!key && token_accept(&token, ","));
    if (expect(&token, ")", err) < 0)
        return -1;
    return token_accept_end(&token) ? 0 : token_unexpected(token, "the end", err);
}
