#include "common/sql/insert.h"

#include "common/base/number.h"

int insert_begin(struct insert *insert, const char *sql, struct error *err)
{
    insert->sql = sql;
    if (insert->head.size && !strncmp(sql, insert->head.data, insert->head.size)) {
        insert->token = token_at(sql + insert->head.size - 1);
        return 1;
    }
    insert_forget(insert);
    insert->token = token_at(sql);
    if (token_expect(&insert->token, "INSERT", err) < 0 ||
        token_expect(&insert->token, "INTO", err) < 0)
        return -1;
    return token_accept_table(&insert->token, insert->vdb, insert->name)
               ? 0
               : token_unexpected(insert->token, "a table's name", err);
}

static int read_column(struct insert *insert, bool *given, struct error *err)
{
    const char *start = insert->token.text;
    char name[TABLE_MAX_NAME + 1];
    int index = token_expect_name(&insert->token, name, err) < 0
                    ? -1
                    : table_need_column(insert->table, name, err);

    if (index >= 0 && table_check_given(insert->table, (size_t)index, given, err) == 0) {
        insert->columns.items[insert->columns.count++] = (size_t)index;
        return 0;
    }
    err->place = start;
    return -1;
}

static int read_column_list(struct insert *insert, struct error *err)
{
    const struct table *table = insert->table;
    bool given[TABLE_MAX_COLUMNS + METADATA_COUNT] = {0};

    do {
        if (read_column(insert, given, err) < 0)
            return -1;
    } while (token_accept(&insert->token, ","));
    for (size_t i = 0; i < table->columns.count; i++)
        if (!given[i] && table->columns.items[i].not_null && !table->columns.items[i].metadata)
            return error_set(err, "column %s must be given", table->columns.items[i].name);
    return token_expect(&insert->token, ")", err);
}

int insert_read_columns(struct insert *insert, const struct table *table, struct error *err)
{
    size_t count = table->columns.count;
    bool listed = token_accept(&insert->token, "(");

    if (!ARRAY_RESERVE(insert->columns, count) || !ARRAY_RESERVE(insert->row, count) ||
        !ARRAY_RESERVE(insert->texts, count))
        return error_no_memory(err);
    insert->table = table;
    insert->columns.count = 0;
    for (size_t i = 0; !listed && i < count; i++)
        if (!table->columns.items[i].metadata)
            insert->columns.items[insert->columns.count++] = i;
    if ((listed && read_column_list(insert, err) < 0) ||
        token_expect(&insert->token, "VALUES", err) < 0)
        return -1;
    if (token_is_symbol(insert->token, '('))
        buffer_append(&insert->head, insert->sql, (size_t)(insert->token.text + 1 - insert->sql));
    return 0;
}

static int read_value(struct insert *insert, size_t column, struct error *err)
{
    struct value *value = &insert->row.items[column];
    struct buffer *text = &insert->texts.items[column];
    char scratch[VALUE_SPELLING_SIZE];
    const char *start = insert->token.text;

    if (!token_accept_literal(&insert->token, value, text)) {
        if (!token_accept(&insert->token, "NULL"))
            return text->failed
                       ? error_no_memory(err)
                       : token_unexpected(insert->token, "a number, a 'string' or NULL", err);
        *value = value_null();
    }
    if (column_convert(&insert->table->columns.items[column], value, scratch, err) < 0) {
        err->place = start;
        return -1;
    }
    if (value->type == VALUE_TEXT &&
        value->text == scratch) /* no longer than what it was made from */
        value->text = memcpy(text->data, scratch, strlen(scratch) + 1);
    return 0;
}

static int expect_symbol(struct insert *insert, char symbol, struct error *err)
{
    if (token_is_symbol(insert->token, symbol)) {
        insert->token = token_after(insert->token);
        return 0;
    }
    if (symbol == '(' || !token_is(insert->token, ", )"))
        return token_unexpected(insert->token, (char[]){symbol, 0}, err);
    error_set(err, "there are too %s values for %zu columns", symbol == ',' ? "few" : "many",
              insert->columns.count);
    err->place = insert->token.text;
    return -1;
}

int insert_read_row(struct insert *insert, struct error *err)
{
    memset(insert->row.items, 0, insert->table->columns.count * sizeof *insert->row.items);
    for (size_t i = 0; i < insert->columns.count; i++)
        if (expect_symbol(insert, i ? ',' : '(', err) < 0 ||
            read_value(insert, insert->columns.items[i], err) < 0)
            return -1;
    if (expect_symbol(insert, ')', err) < 0)
        return -1;
    return token_accept(&insert->token, ",") ? 1 : token_expect_end(insert->token, err);
}

void insert_free(struct insert *insert)
{
    for (size_t i = 0; i < insert->texts.capacity; i++)
        buffer_free(&insert->texts.items[i]);
    free(insert->texts.items);
    free(insert->row.items);
    free(insert->columns.items);
    buffer_free(&insert->head);
}
