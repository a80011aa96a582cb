#include "common/sql/arithmetic.h"

#include "common/sql/span.h"
#include "common/sql/where.h"
#include "common/table/timestamp.h"

/* Each step of a formula takes a vector on each core. */
enum { MAX_STEPS = 100 };

struct parser {
    struct token token;
    const struct table *table;
    int steps;
};

typedef struct formula *parse(struct parser *parser);
static parse parse_or, parse_not, parse_sum;

static struct formula *refuse(struct formula *a, struct formula *b)
{
    formula_free(a);
    formula_free(b);
    return NULL;
}

/* All that make a formula take over its operands, and pass on the failure of a NULL one. */
static struct formula *make(struct formula model, size_t operands)
{
    struct formula *made = malloc(sizeof *made);

    for (size_t i = 0; made && i < operands; i++) {
        if (!model.operands[i]) {
            free(made);
            made = NULL;
        }
    }
    for (size_t i = 0; !made && i < operands; i++)
        formula_free(model.operands[i]);
    if (made)
        *made = model;
    else
        condition_free(model.test);
    return made;
}

static struct formula *constant(struct value value)
{
    return make((struct formula){FORMULA_CONSTANT, value.type, .constant = value}, 0);
}

static struct formula *unary(enum formula_kind kind, enum value_type type, struct formula *operand)
{
    return make((struct formula){kind, type, .operands = {operand}}, 1);
}

static bool is_number(const struct formula *formula)
{
    return formula && (formula->type == VALUE_INTEGER || formula->type == VALUE_REAL);
}

static struct formula *binary(enum formula_kind kind, struct formula *a, struct formula *b)
{
    bool compares = kind == FORMULA_LESS || kind == FORMULA_EQUAL;
    bool are_times = compares && a && b && a->kind == FORMULA_COLUMN &&
                     a->type == VALUE_TIMESTAMP && b->type == a->type;

    if (!a || !b || (!are_times && (!is_number(a) || !is_number(b))))
        return refuse(a, b);

    bool is_real = a->type == VALUE_REAL || b->type == VALUE_REAL;
    if (is_real && (kind == FORMULA_REMAINDER || kind >= FORMULA_AND))
        return refuse(a, b);
    if (is_real && a->type == VALUE_INTEGER)
        a = unary(compares ? FORMULA_TO_EXACT_REAL : FORMULA_TO_REAL, VALUE_REAL, a);
    else if (is_real && b->type == VALUE_INTEGER)
        b = unary(compares ? FORMULA_TO_EXACT_REAL : FORMULA_TO_REAL, VALUE_REAL, b);
    return make((struct formula){kind, is_real && !compares ? VALUE_REAL : VALUE_INTEGER,
                                 .operands = {a, b}},
                2);
}

static struct formula *with_integer(enum formula_kind kind, struct formula *a, int64_t b)
{
    return binary(kind, a, constant(value_integer(b)));
}

static struct formula *negate_if(bool negates, struct formula *truth)
{
    return negates ? with_integer(FORMULA_EQUAL, truth, 0) : truth;
}

/* Division rounds down only without a sign, so it counts from the earliest timestamp. */
static struct formula *count_units(size_t column, int64_t unit)
{
    struct formula *time =
        make((struct formula){FORMULA_COLUMN, VALUE_INTEGER, .column = column}, 0);

    return with_integer(
        FORMULA_ADD,
        with_integer(FORMULA_DIVIDE, with_integer(FORMULA_SUBTRACT, time, TIMESTAMP_MIN), unit),
        TIMESTAMP_MIN / unit);
}

struct formula *sql_timestamp_floor(size_t column, int64_t unit)
{
    struct formula *start = with_integer(FORMULA_MULTIPLY, count_units(column, unit), unit);

    return unary(FORMULA_SAME, VALUE_TIMESTAMP, start);
}

static struct formula *expect(struct parser *parser, const char *wanted, struct formula *made)
{
    return token_accept(&parser->token, wanted) ? made : refuse(made, NULL);
}

static struct formula *parse_column(struct parser *parser)
{
    struct token at = parser->token;
    char name[TABLE_MAX_NAME + 1];
    int column =
        !token_is(at, "NULL NOT") && token_accept_name(&at, name) && !token_is_symbol(at, '(')
            ? table_find_column(parser->table, name)
            : -1;

    if (column < 0)
        return NULL;
    parser->token = at;
    return make((struct formula){FORMULA_COLUMN, parser->table->columns.items[column].type,
                                 .column = (size_t)column},
                0);
}

/* SQLite lets each branch have a type of its own, and a formula has one. */
static struct formula *parse_branches(struct parser *parser)
{
    if (token_accept(&parser->token, "END"))
        return constant(value_null());
    if (token_accept(&parser->token, "ELSE"))
        return expect(parser, "END", parse_or(parser));
    if (!token_accept(&parser->token, "WHEN"))
        return NULL;

    struct formula *truth = expect(parser, "THEN", parse_or(parser)),
                   *chosen = truth ? parse_or(parser) : NULL;
    struct formula *other = chosen ? parse_branches(parser) : NULL;
    if (!other || truth->type != VALUE_INTEGER || !is_number(chosen) ||
        (other->type && other->type != chosen->type))
        return refuse(truth, refuse(chosen, other));
    return make((struct formula){FORMULA_CASE, chosen->type, .operands = {truth, chosen, other}},
                3);
}

static struct formula *parse_cast(struct parser *parser)
{
    struct formula *operand = expect(parser, "AS", parse_or(parser));
    enum value_type type = token_accept(&parser->token, "INT INTEGER BIGINT")  ? VALUE_INTEGER
                           : token_accept(&parser->token, "REAL DOUBLE FLOAT") ? VALUE_REAL
                                                                               : VALUE_NULL;

    if (!type || !is_number(operand))
        return refuse(operand, NULL);
    return unary(type == operand->type ? FORMULA_SAME
                 : type == VALUE_REAL  ? FORMULA_TO_REAL
                                       : FORMULA_TO_INTEGER,
                 type, operand);
}

static struct formula *parse_call(struct parser *parser)
{
    bool casts = token_is(parser->token, "CAST");

    if (!token_accept(&parser->token, "CAST UNIXEPOCH") || !token_accept(&parser->token, "("))
        return NULL;
    if (casts)
        return expect(parser, ")", parse_cast(parser));

    struct formula *time = expect(parser, ")", parse_column(parser));
    struct formula *seconds =
        time && time->type == VALUE_TIMESTAMP ? count_units(time->column, TIMESTAMP_SECOND) : NULL;
    formula_free(time);
    return seconds;
}

static struct formula *parse_operand(struct parser *parser)
{
    struct buffer text = {0};
    struct formula *operand;
    struct value literal;

    if (++parser->steps > MAX_STEPS)
        return NULL;

    bool is_literal = token_accept_literal(&parser->token, &literal, &text);
    buffer_free(&text);
    if (is_literal)
        return literal.type == VALUE_TEXT ? NULL : constant(literal);
    if ((operand = parse_column(parser)))
        return operand;
    if (token_accept(&parser->token, "NULL"))
        return constant(value_null());
    if (token_accept(&parser->token, "+"))
        return parse_operand(parser);
    if (token_accept(&parser->token, "-"))
        return binary(FORMULA_SUBTRACT, constant(value_integer(0)), parse_operand(parser));
    if (token_accept(&parser->token, "("))
        return expect(parser, ")", parse_or(parser));
    if (token_accept(&parser->token, "CASE"))
        return token_is(parser->token, "WHEN") ? parse_branches(parser) : NULL;
    return parse_call(parser);
}

/* Operators that bind alike, from left to right. */
static struct formula *parse_chain(struct parser *parser, const char *operators, parse *parse_link)
{
    static const char *const spellings[] = {[FORMULA_ADD] = "+",       [FORMULA_SUBTRACT] = "-",
                                            [FORMULA_MULTIPLY] = "*",  [FORMULA_DIVIDE] = "/",
                                            [FORMULA_REMAINDER] = "%", [FORMULA_AND] = "AND",
                                            [FORMULA_OR] = "OR"};
    struct formula *chain = parse_link(parser);

    while (chain && token_is(parser->token, operators)) {
        enum formula_kind kind = FORMULA_ADD;

        while (!spellings[kind] || !token_accept(&parser->token, spellings[kind]))
            kind++;
        chain = binary(kind, chain, parse_link(parser));
    }
    return chain;
}

static struct formula *parse_product(struct parser *parser)
{
    return parse_chain(parser, "* / %", parse_operand);
}

static struct formula *parse_sum(struct parser *parser)
{
    return parse_chain(parser, "+ -", parse_product);
}

/* A formula has one parent, so an operand that is used twice is parsed twice. */
static struct formula *parse_again(struct parser *parser, struct token start)
{
    struct parser again = {start, parser->table, parser->steps};
    struct formula *copy = parse_sum(&again);

    parser->steps = again.steps;
    return copy;
}

static struct formula *parse_range_or_list(struct parser *parser, struct token start,
                                           struct formula *left)
{
    if (token_accept(&parser->token, "BETWEEN")) {
        struct formula *below =
            expect(parser, "AND", binary(FORMULA_LESS, left, parse_sum(parser)));
        struct formula *high = parse_sum(parser);

        return negate_if(true, binary(FORMULA_OR, below,
                                      binary(FORMULA_LESS, high, parse_again(parser, start))));
    }
    if (!token_accept(&parser->token, "IN") || !token_accept(&parser->token, "("))
        return refuse(left, NULL);

    struct formula *any = binary(FORMULA_EQUAL, left, parse_sum(parser));
    while (any && token_accept(&parser->token, ",")) {
        struct formula *item = parse_sum(parser);

        any = binary(FORMULA_OR, any, binary(FORMULA_EQUAL, item, parse_again(parser, start)));
    }
    return expect(parser, ")", any);
}

static bool ends_comparison(struct token token)
{
    return token.kind == TOKEN_END || token_is(token, "AND OR ) THEN WHEN ELSE END AS");
}

/* A column against literals, which may be text. */
static struct formula *parse_test(struct parser *parser)
{
    struct parser own = *parser;
    struct formula *column = parse_column(&own);
    struct condition *test = NULL;

    if (column && !token_is(own.token, "IS")) {
        own.token = parser->token;
        test = sql_accept_condition(&own.token, parser->table);
    }
    if (test && ends_comparison(own.token) && ++parser->steps <= MAX_STEPS) {
        parser->token = own.token;
        return make((struct formula){FORMULA_TEST, VALUE_INTEGER, {column}, .test = test}, 1);
    }
    condition_free(test);
    return refuse(column, NULL);
}

static struct formula *parse_comparison(struct parser *parser)
{
    struct token *token = &parser->token, start = *token;
    struct formula *left = parse_test(parser);

    if (left || !(left = parse_sum(parser)))
        return left;

    struct token sign = *token;
    if (token_accept(token, "= == <> != < >= > <=")) {
        struct formula *right = parse_sum(parser);
        bool swaps = token_is(sign, "> <=");

        return negate_if(token_is(sign, "<> != >= <="),
                         binary(token_is(sign, "= == <> !=") ? FORMULA_EQUAL : FORMULA_LESS,
                                swaps ? right : left, swaps ? left : right));
    }
    if (!token_is(sign, "IS NOT BETWEEN IN"))
        return left;

    bool is = token_accept(token, "IS"), negates = token_accept(token, "NOT");
    return negate_if(negates,
                     is ? expect(parser, "NULL", unary(FORMULA_IS_NULL, VALUE_INTEGER, left))
                        : parse_range_or_list(parser, start, left));
}

static struct formula *parse_not(struct parser *parser)
{
    if (!token_accept(&parser->token, "NOT"))
        return parse_comparison(parser);
    return ++parser->steps > MAX_STEPS ? NULL : negate_if(true, parse_not(parser));
}

static struct formula *parse_and(struct parser *parser)
{
    return parse_chain(parser, "AND", parse_not);
}

static struct formula *parse_or(struct parser *parser)
{
    return parse_chain(parser, "OR", parse_and);
}

struct formula *sql_parse_formula(const char *text, const struct table *table)
{
    struct parser parser = {token_at(text), .table = table};
    struct formula *formula = parse_or(&parser);

    return formula && formula->type && parser.token.kind == TOKEN_END ? formula
                                                                      : refuse(formula, NULL);
}

static bool add_conjunct(struct parser *parser, struct criteria *all)
{
    struct token after = parser->token;
    struct condition *test = sql_accept_condition(&after, parser->table);

    if (test && (after.kind == TOKEN_END || token_is(after, "AND"))) {
        parser->token = after;
        return (all->condition =
                    all->condition ? condition_join(CONDITION_AND, all->condition, test) : test);
    }
    condition_free(test);

    struct formula *truth = parse_not(parser);
    all->formula = all->formula ? binary(FORMULA_AND, all->formula, truth) : truth;
    return all->formula;
}

bool sql_parse_criteria(const char *text, const struct table *table, struct criteria *criteria)
{
    struct parser parser = {token_at(text), .table = table};
    struct token token = parser.token;
    struct buffer whole = {0};
    bool is_parsed = true;

    *criteria = (struct criteria){0};
    span_take(&token, "OR");
    if (token.kind != TOKEN_END) { /* then it is a single conjunct */
        buffer_printf(&whole, "(%s)", text);
        parser.token = token_at(whole.failed ? "(" : buffer_text(&whole));
    }
    if (parser.token.kind != TOKEN_END)
        while ((is_parsed = add_conjunct(&parser, criteria)) && token_accept(&parser.token, "AND"))
            continue;
    is_parsed &= parser.token.kind == TOKEN_END &&
                 (!criteria->formula || criteria->formula->type == VALUE_INTEGER);
    buffer_free(&whole);
    return is_parsed;
}
