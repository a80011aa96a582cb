#include "grm/tables/user_table.h"

#include "common/sql/create.h"
#include "common/sql/token.h"

#include <stdio.h>

static int append_name(struct token *token, struct buffer *out, struct error *err)
{
    if (token->kind != TOKEN_WORD || token->size > TABLE_MAX_NAME)
        return token_unexpected(*token, "a name", err);
    buffer_append(out, token->text, token->size);
    *token = token_after(*token);
    return 0;
}

static int add_types(struct token token, const enum value_type *types, size_t count,
                     struct buffer *out, struct error *err)
{
    static const char *const names[] = {
        [VALUE_INTEGER] = "BIGINT", [VALUE_REAL] = "DOUBLE", [VALUE_TEXT] = "TEXT"};
    size_t given = 0;

    if (append_name(&token, out, err) < 0 || token_expect(&token, "(", err) < 0)
        return -1;
    do {
        buffer_append_text(out, given ? ", " : "(");
        if (append_name(&token, out, err) < 0)
            return -1;
        buffer_printf(out, " %s", given < count ? names[types[given]] : "");
        given++;
    } while (token_accept(&token, ","));
    buffer_append_byte(out, ')');
    if (!token_accept(&token, ")"))
        return token_unexpected(token, "a comma or \")\", since the values give the types,", err);
    return given == count ? token_expect_end(token, err)
                          : error_set(err, "there are %zu columns and %zu values", given, count);
}

int user_table_define(const char *given, const enum value_type *types, size_t count,
                      char definition[USER_DEFINITION_SIZE], struct error *err)
{
    struct buffer typed = {0};
    struct table table = {0};
    bool failed = add_types(token_at(given), types, count, &typed, err) < 0 ||
                  user_table_parse(buffer_text(&typed), &table, err) < 0;

    snprintf(definition, USER_DEFINITION_SIZE, "%s", buffer_text(&typed));
    table_free(&table);
    buffer_free(&typed);
    return -failed;
}

int user_table_parse(const char *definition, struct table *table, struct error *err)
{
    char sql[USER_DEFINITION_SIZE + 20];

    snprintf(sql, sizeof sql, "CREATE TABLE %s", definition);
    if (sql_parse_create(sql, table, err) < 0)
        return -1;
    if (grm_table_named(table->name) >= 0)
        return error_set(err, "every trace has a table %s already", table->name);
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        int index = table_find_column(grm_table(TABLE_UserEvent), column->name);

        if (index >= 0 && index < USER_COMMON_COLUMNS)
            return error_set(err, "every table has a column %s already", column->name);
        if (column->type > VALUE_TEXT || user_table_slot(i, column->type) >= UserEvent_COLUMNS)
            return error_set(err, "no program can have made the column %s", column->name);
    }
    return 0;
}
