#include "common/sql/rewrite.h"

#include "common/sql/token.h"

#include <strings.h>

#define RESERVED_ONLY_BY_SQLITE \
    "ADD ALTER AUTOINCREMENT CASE CAST CHECK COLLATE CONSTRAINT CROSS CURRENT_DATE CURRENT_TIME " \
    "CURRENT_TIMESTAMP DEFAULT DEFERRABLE DROP ELSE ESCAPE EXCEPT FOREIGN INTERSECT ISNULL LIMIT " \
    "NOTHING NOTNULL RAISE REFERENCES RETURNING THEN TO TRANSACTION UNIQUE WHEN"
#define BEFORE_OPERAND \
    "SELECT DISTINCT ALL FROM JOIN WHERE AND OR NOT BY HAVING ON BETWEEN LIKE AS ( , . = == <> " \
    "!= < <= > >= + - / || **"

static bool is_known_name(const table_list *tables, struct token token)
{
    char name[TABLE_MAX_NAME + 1];

    token_accept_name(&token, name);
    for (size_t i = 0; i < tables->count; i++)
        if (!strcasecmp(tables->items[i]->name, name) ||
            table_find_column(tables->items[i], name) >= 0)
            return true;
    return false;
}

static bool needs_quotes(const table_list *tables, struct token previous, struct token token)
{
    return token.kind == TOKEN_WORD && token_is(token, RESERVED_ONLY_BY_SQLITE) &&
           (token_is(token_after(token), ".") ||
            (token_is(previous, BEFORE_OPERAND " *") && is_known_name(tables, token)));
}

static bool any_has_column(const table_list *tables, const char *name)
{
    for (size_t i = 0; i < tables->count; i++)
        if (table_find_column(tables->items[i], name) >= 0)
            return true;
    return false;
}

/* `qualifier` is the t of "t.**", or empty. */
static void spell_out_stars(struct rewrite *rewrite, struct token qualifier)
{
    buffer_append_byte(&rewrite->out, '*');
    for (enum metadata i = 0; i < METADATA_COUNT; i++)
        if (any_has_column(rewrite->tables, table_metadata_column(i)->name))
            buffer_printf(&rewrite->out, ", %.*s%s%s", (int)qualifier.size, qualifier.text,
                          qualifier.size ? "." : "", table_metadata_column(i)->name);
}

static void copy_from(struct rewrite *rewrite, const char *source)
{
    rewrite->out.failed |=
        !ARRAY_PUSH(rewrite->shifts, (struct rewrite_shift){rewrite->out.size, source});
}

void sql_rewrite(struct rewrite *rewrite, const char *sql)
{
    struct token nothing = {TOKEN_END, sql, 0}, previous = nothing, before = nothing;
    const char *copied = sql;

    copy_from(rewrite, sql);
    for (struct token token = token_at(sql); token.kind != TOKEN_END;
         before = previous, previous = token, token = token_after(token)) {
        bool stars = token_is(token, "**");

        rewrite->uses_json_arrow |=
            token.kind == TOKEN_SYMBOL && !strncmp(token.text, SQL_POWER_OPERATOR, 3);
        if (!stars && !needs_quotes(rewrite->tables, previous, token))
            continue;
        buffer_append(&rewrite->out, copied, (size_t)(token.text - copied));
        if (!stars) {
            buffer_printf(&rewrite->out, "\"%.*s\"", (int)token.size, token.text);
        } else if (token_is(previous, "SELECT DISTINCT ALL , .")) {
            spell_out_stars(rewrite, token_is(previous, ".") ? before : nothing);
        } else {
            buffer_append_text(&rewrite->out, SQL_POWER_OPERATOR);
            rewrite->uses_power = true;
        }
        copy_from(rewrite, copied = token.text + token.size);
    }
    buffer_append_text(&rewrite->out, copied);
}

const char *rewrite_source(const struct rewrite *rewrite, size_t offset)
{
    const struct rewrite_shift *shift = &rewrite->shifts.items[rewrite->shifts.count - 1];

    while (shift->from > offset)
        shift--;
    return shift->source + strnlen(shift->source, offset - shift->from);
}

void rewrite_free(struct rewrite *rewrite)
{
    buffer_free(&rewrite->out);
    free(rewrite->shifts.items);
}
