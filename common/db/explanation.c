#include "common/db/explanation.h"

#include "common/sql/quote.h"
#include "common/sql/token.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_WORK_SIZE = 2000 };

const char *sql_explained(const char *sql)
{
    struct token token = token_at(sql);

    if (!token_accept(&token, "EXPLAIN"))
        return NULL;
    if (token_is(token, "QUERY") && token_is(token_after(token), "PLAN"))
        token = token_after(token_after(token));
    return token.text;
}

void explain(struct catalog *catalog, const char *place, const char *format, ...)
{
    struct explanation *self = catalog->explanation;
    char work[MAX_WORK_SIZE];
    va_list args;

    if (!self)
        return;
    va_start(args, format);
    if (vsnprintf(work, sizeof work, format, args) >= MAX_WORK_SIZE)
        memcpy(work + sizeof work - sizeof "...", "...", sizeof "...");
    va_end(args);
    for (size_t size = strlen(work); size && work[size - 1] == ' '; size--)
        work[size - 1] = '\0';
    buffer_append_text(
        &self->sql,
        self->steps ? ", "
                    : "SELECT column1 AS Step, column2 AS Place, column3 AS Work FROM (VALUES ");
    buffer_printf(&self->sql, "(%zu, ", ++self->steps);
    sql_append_quoted(&self->sql, '\'', place);
    buffer_append_text(&self->sql, ", ");
    sql_append_quoted(&self->sql, '\'', work);
    buffer_append_byte(&self->sql, ')');
}

void explain_where(struct catalog *catalog, const char *place, const char *work,
                   const struct table *table, const struct condition *where)
{
    struct buffer text = {0};

    if (where && catalog->explanation)
        sql_append_condition(&text, table, where);
    explain(catalog, place, "%s of %s%s%s", work,
            *table->full_name ? table->full_name : table->name, where ? " where " : "",
            buffer_text(&text));
    buffer_free(&text);
}

char *explanation_end(struct catalog *catalog, int status, struct error *err)
{
    struct buffer *sql = &catalog->explanation->sql;

    catalog->explanation = NULL;
    buffer_append_byte(sql, ')');
    buffer_text(sql);
    if (status >= 0 && buffer_check(sql, err) == 0)
        return sql->data;
    buffer_free(sql);
    return NULL;
}
