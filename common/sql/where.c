#include "common/sql/where.h"

#include "common/table/like.h"

/* No statement is long enough for so many tests, but a predicate has no length of its own. */
enum { MAX_DEPTH = 100, MAX_TESTS = 1000000 };

/* Each function returns NULL after filling `err`. */
struct parser {
    struct token token;
    const struct table *table;
    struct buffer text;
    int depth, tests;
    struct error *err;
};

static struct condition *parse_any(struct parser *parser);

static struct condition *fail(struct parser *parser, const char *expected, struct condition *made)
{
    token_unexpected(parser->token, expected, parser->err);
    condition_free(made);
    return NULL;
}

static struct condition *exceed(struct parser *parser, const char *format, int limit)
{
    error_set(parser->err, format, limit);
    parser->err->place = parser->token.text;
    return NULL;
}

static struct condition *expect(struct parser *parser, const char *wanted, struct condition *made)
{
    return !made || token_accept(&parser->token, wanted) ? made : fail(parser, wanted, made);
}

static struct condition *parse_operand(struct parser *parser, enum condition_kind kind,
                                       size_t column)
{
    const struct column *definition = &parser->table->columns.items[column];
    struct token start = parser->token;
    struct value literal;

    if (++parser->tests > MAX_TESTS)
        return exceed(parser, "a condition may have at most %d terms", MAX_TESTS);
    if (start.size > VALUE_MAX_TEXT + 1)
        return exceed(parser, "a string must be shorter than %d MB", VALUE_MAX_TEXT >> 20);
    if (!token_accept_literal(&parser->token, &literal, &parser->text))
        return fail(parser, "a number or a string", NULL);
    if (kind == CONDITION_LIKE && literal.type == VALUE_TEXT &&
        strlen(literal.text) > LIKE_MAX_PATTERN)
        return exceed(parser, "a pattern of LIKE may have at most %d bytes", LIKE_MAX_PATTERN);
    if (condition_can_compare(kind, definition, &literal))
        return condition_test(kind, column, literal);
    error_set(parser->err, "column %s is of type %s, and cannot be compared so with %.*s",
              definition->name, sql_type_name(definition->sql_type), (int)start.size, start.text);
    parser->err->place = start.text;
    return NULL;
}

static struct condition *parse_in(struct parser *parser, size_t column)
{
    if (!token_accept(&parser->token, "("))
        return fail(parser, "(", NULL);

    struct condition *any = parse_operand(parser, CONDITION_EQUAL, column);
    while (any && token_accept(&parser->token, ","))
        any = condition_join(CONDITION_OR, any, parse_operand(parser, CONDITION_EQUAL, column));
    return expect(parser, ")", any);
}

static struct condition *parse_between(struct parser *parser, size_t column)
{
    struct condition *below = expect(parser, "AND", parse_operand(parser, CONDITION_LESS, column));
    struct condition *above = below ? parse_operand(parser, CONDITION_GREATER, column) : NULL;

    return condition_not(condition_join(CONDITION_OR, below, above));
}

static struct condition *parse_comparison(struct parser *parser, size_t column)
{
    static const struct {
        const char *plain, *negated;
        enum condition_kind kind;
    } comparisons[] = {
        {"= ==", "<> !=", CONDITION_EQUAL},
        {"<", ">=", CONDITION_LESS},
        {">", "<=", CONDITION_GREATER},
    };

    for (size_t i = 0; i < COUNT_OF(comparisons); i++) {
        if (token_accept(&parser->token, comparisons[i].plain))
            return parse_operand(parser, comparisons[i].kind, column);
        if (token_accept(&parser->token, comparisons[i].negated))
            return condition_not(parse_operand(parser, comparisons[i].kind, column));
    }
    return fail(parser, "a comparison", NULL);
}

static struct condition *parse_test(struct parser *parser, size_t column)
{
    struct token *token = &parser->token;
    bool is = token_accept(token, "IS"), negated = token_accept(token, "NOT");
    struct condition *test;

    if (is)
        test = expect(parser, "NULL", condition_test(CONDITION_IS_NULL, column, value_null()));
    else if (token_accept(token, "IN"))
        test = parse_in(parser, column);
    else if (token_accept(token, "BETWEEN"))
        test = parse_between(parser, column);
    else if (token_accept(token, "LIKE"))
        test = parse_operand(parser, CONDITION_LIKE, column);
    else
        test =
            negated ? fail(parser, "IN, BETWEEN or LIKE", NULL) : parse_comparison(parser, column);
    return negated ? condition_not(test) : test;
}

static struct condition *parse_column_test(struct parser *parser)
{
    char name[TABLE_MAX_NAME + 1];

    if (!token_accept_name(&parser->token, name))
        return fail(parser, "a column's name", NULL);

    int column = table_need_column(parser->table, name, parser->err);
    return column < 0 ? NULL : parse_test(parser, (size_t)column);
}

static struct condition *parse_one(struct parser *parser)
{
    struct condition *one;

    if (++parser->depth > MAX_DEPTH)
        one = exceed(parser, "a condition may be nested at most %d deep", MAX_DEPTH);
    else if (++parser->tests > MAX_TESTS)
        one = exceed(parser, "a condition may have at most %d terms", MAX_TESTS);
    else if (token_accept(&parser->token, "NOT"))
        one = condition_not(parse_one(parser));
    else if (token_accept(&parser->token, "("))
        one = expect(parser, ")", parse_any(parser));
    else
        one = parse_column_test(parser);
    parser->depth--;
    return one;
}

static struct condition *parse_all(struct parser *parser)
{
    struct condition *all = parse_one(parser);

    while (all && token_accept(&parser->token, "AND"))
        all = condition_join(CONDITION_AND, all, parse_one(parser));
    return all;
}

static struct condition *parse_any(struct parser *parser)
{
    struct condition *any = parse_all(parser);

    while (any && token_accept(&parser->token, "OR"))
        any = condition_join(CONDITION_OR, any, parse_all(parser));
    return any;
}

int sql_parse_where(struct token token, const struct table *table, struct condition **where,
                    struct error *err)
{
    struct parser parser = {.token = token, .table = table, .err = err};

    *where = NULL;
    if (token_accept_end(&token))
        return 0;
    if (!token_accept(&parser.token, "WHERE"))
        return token_unexpected(parser.token, "WHERE", err);
    error_no_memory(err); /* the one failure that does not explain itself */
    *where = parse_any(&parser);
    if (*where && !token_accept_end(&parser.token))
        *where = fail(&parser, "the end", *where);
    buffer_free(&parser.text);
    return *where ? 0 : -1;
}

struct condition *sql_accept_condition(struct token *token, const struct table *table)
{
    struct error ignored;
    struct parser parser = {.token = *token, .table = table, .err = &ignored};
    struct condition *condition = parse_one(&parser);

    if (condition)
        *token = parser.token;
    buffer_free(&parser.text);
    return condition;
}
