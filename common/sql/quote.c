#include "common/sql/quote.h"

#include "common/sql/token.h"

void sql_append_quoted(struct buffer *out, char mark, const char *text)
{
    buffer_append_byte(out, mark);
    for (; *text; text++) {
        if (*text == mark)
            buffer_append_byte(out, mark);
        buffer_append_byte(out, *text);
    }
    buffer_append_byte(out, mark);
}

void sql_append_name(struct buffer *out, const char *name)
{
    struct token token = token_at(name);

    if (token.kind == TOKEN_WORD && token.size == strlen(name))
        buffer_append_text(out, name);
    else
        sql_append_quoted(out, '"', name);
}

void sql_append_literal(struct buffer *out, struct value value)
{
    char scratch[VALUE_SPELLING_SIZE];

    if (value.type == VALUE_TEXT || value.type == VALUE_TIMESTAMP)
        sql_append_quoted(out, '\'', value_spell(value, scratch));
    else
        buffer_append_text(out, value.type ? value_spell(value, scratch) : "NULL");
}

void sql_append_condition(struct buffer *out, const struct table *table,
                          const struct condition *condition)
{
    static const char *const operators[][2] = {
        [CONDITION_IS_NULL] = {" IS ", " IS NOT "},  [CONDITION_EQUAL] = {" = ", " <> "},
        [CONDITION_LESS] = {" < ", " >= "},          [CONDITION_GREATER] = {" > ", " <= "},
        [CONDITION_LIKE] = {" LIKE ", " NOT LIKE "},
    };
    bool negated = condition->kind == CONDITION_NOT && condition->operands->kind > CONDITION_NOT;
    const struct condition *test = negated ? condition->operands : condition;

    if (test->kind == CONDITION_OR && !test->operands) { /* no row meets it */
        buffer_append_text(out, "(RgmaTimestamp IS NULL)");
        return;
    }
    buffer_append_text(out, test->kind == CONDITION_NOT ? "(NOT " : "(");
    if (test->kind > CONDITION_NOT) {
        sql_append_name(out, table->columns.items[test->column].name);
        buffer_append_text(out, operators[test->kind][negated]);
        sql_append_literal(out, test->literal);
    }
    for (const struct condition *operand = test->operands; operand; operand = operand->next) {
        sql_append_condition(out, table, operand);
        if (operand->next)
            buffer_append_text(out, test->kind == CONDITION_AND ? " AND " : " OR ");
    }
    buffer_append_byte(out, ')');
}
