#include "common/sql/token.h"

#include "common/base/number.h"
#include "common/base/text.h"

#include <stdio.h>
#include <strings.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool starts_word(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

static const char *skip_word(const char *at)
{
    while (starts_word(*at) || is_digit(*at) || *at == '$')
        at++;
    return at;
}

static const char *skip_blanks(const char *at)
{
    for (;;) {
        while (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n' || *at == '\f')
            at++;
        if (*at != '-' && *at != '/' && *at != *BYTE_ORDER_MARK)
            return at;
        if (!strncmp(at, BYTE_ORDER_MARK, 3)) {
            at += 3;
        } else if (!strncmp(at, "--", 2)) {
            at += strcspn(at, "\n");
        } else if (!strncmp(at, "/*", 2)) {
            const char *end = strstr(at + 2, "*/");

            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

/* Letters that cling to a number belong to it, as in 0x1F or the mistake 12ab. */
static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    if (*at == '.')
        at = skip_digits(at + 1);
    if ((*at | 0x20) == 'e' && (at[1] == '+' || at[1] == '-') && is_digit(at[2]))
        at += 2;
    return skip_word(at);
}

static struct token quotation_at(const char *start)
{
    char closer = (char)(*start == '[' ? ']' : *start);

    for (const char *at = strchr(start + 1, closer); at; at = strchr(at + 2, closer))
        if (at[1] != closer || closer == ']')
            return (struct token){closer == '\'' ? TOKEN_STRING : TOKEN_QUOTED, start,
                                  (size_t)(at + 1 - start)};
    return (struct token){TOKEN_BROKEN, start, strlen(start)};
}

struct token token_at(const char *sql)
{
    const char *at = skip_blanks(sql);

    if (!*at)
        return (struct token){TOKEN_END, at, 0};
    if (starts_word(*at))
        return (struct token){TOKEN_WORD, at, (size_t)(skip_word(at) - at)};
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return (struct token){TOKEN_NUMBER, at, (size_t)(skip_number(at) - at)};
    if (*at == '\'' || *at == '"' || *at == '`' || *at == '[')
        return quotation_at(at);

    struct token pair = {TOKEN_SYMBOL, at, 2};
    bool paired = *at != ',' && *at != '(' && *at != ')' && at[1] &&
                  token_is(pair, "<= >= <> != == || << >> **");
    return paired ? pair : (struct token){TOKEN_SYMBOL, at, 1};
}

bool token_is(struct token token, const char *choices)
{
    if (token.kind != TOKEN_WORD && token.kind != TOKEN_SYMBOL)
        return false;
    for (const char *at = choices; *at; at += *at == ' ') {
        const char *start = at;

        while (*at > ' ')
            at++;
        if ((size_t)(at - start) == token.size && (*start | 0x20) == (*token.text | 0x20) &&
            !strncasecmp(token.text, start, token.size))
            return true;
    }
    return false;
}

bool token_accept(struct token *token, const char *choices)
{
    if (!token_is(*token, choices))
        return false;
    *token = token_after(*token);
    return true;
}

/* `out` has room for the token's size. */
static void unquote(struct token token, char *out)
{
    for (size_t i = 1; i + 1 < token.size; i++) {
        *out++ = token.text[i];
        i += token.text[i] == token.text[token.size - 1];
    }
    *out = '\0';
}

bool token_accept_name(struct token *token, char name[TABLE_MAX_NAME + 1])
{
    if (token->kind == TOKEN_WORD && token->size <= TABLE_MAX_NAME)
        *(char *)mempcpy(name, token->text, token->size) = '\0';
    else if (token->kind == TOKEN_QUOTED && token->size > 2 && token->size - 2 <= TABLE_MAX_NAME)
        unquote(*token, name);
    else
        return false;
    *token = token_after(*token);
    return true;
}

bool token_accept_table(struct token *token, char vdb[TABLE_MAX_NAME + 1],
                        char name[TABLE_MAX_NAME + 1])
{
    struct token at = *token;

    if (token_accept_name(&at, vdb) && token_accept(&at, ".") && token_accept_name(&at, name)) {
        *token = at;
        return true;
    }
    *vdb = '\0';
    return token_accept_name(token, name);
}

bool token_read_short_number(struct token token, bool negative, struct value *value)
{
    int64_t digits = 0, divisor = 0;

    for (const char *at = token.text; at < token.text + token.size; at++) {
        if (*at == '.' && !divisor) {
            divisor = 1;
        } else if (is_digit(*at) && (divisor ? token.size <= 16 : digits < INT64_MAX / 10)) {
            digits = digits * 10 + (*at - '0');
            divisor *= 10;
        } else {
            return false;
        }
    }
    *value = divisor ? value_real((negative ? -(double)digits : (double)digits) / (double)divisor)
                     : value_integer(negative ? -digits : digits);
    return !divisor || token.size <= 16;
}

static bool read_number(struct token token, bool negative, struct value *value, struct buffer *text)
{
    int64_t integer;
    char *end;

    if (token_read_short_number(token, negative, value))
        return true;
    buffer_printf(text, "%s%.*s", negative ? "-" : "", (int)token.size, token.text);
    if (text->failed || strpbrk(buffer_text(text), "xX"))
        return false;
    if (number_parse(text->data, INT64_MIN, INT64_MAX, &integer)) {
        *value = value_integer(integer);
        return true;
    }
    *value = value_real(strtod_l(text->data, &end, text_locale()));
    return !*end;
}

bool token_accept_literal(struct token *token, struct value *value, struct buffer *text)
{
    struct token at = *token;
    bool negative = token_is_symbol(at, '-');

    buffer_clear(text);
    if (at.kind == TOKEN_STRING) {
        if (!buffer_reserve(text, at.size))
            return false;
        unquote(at, text->data);
        *value = value_text(text->data);
    } else {
        if (negative || token_is_symbol(at, '+'))
            at = token_after(at);
        if (at.kind != TOKEN_NUMBER || !read_number(at, negative, value, text))
            return false;
    }
    *token = token_after(at);
    return true;
}

bool token_accept_end(struct token *token)
{
    while (token_accept(token, ";"))
        continue;
    return token->kind == TOKEN_END;
}

int token_unexpected(struct token token, const char *expected, struct error *err)
{
    if (token.kind == TOKEN_END)
        error_set(err, "expected %s, but the statement ends", expected);
    else if (token.kind == TOKEN_BROKEN)
        error_set(err, "the quotation %.40s is never closed", token.text);
    else if ((token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED) &&
             token.size > TABLE_MAX_NAME)
        error_set(err, "expected %s near \"%.40s\"; a name has at most %d bytes", expected,
                  token.text, TABLE_MAX_NAME);
    else
        error_set(err, "expected %s near \"%.*s\"", expected, (int)MIN(token.size, 40), token.text);
    err->place = token.text;
    return -1;
}

int token_expect(struct token *token, const char *wanted, struct error *err)
{
    return token_accept(token, wanted) ? 0 : token_unexpected(*token, wanted, err);
}

int token_expect_name(struct token *token, char name[TABLE_MAX_NAME + 1], struct error *err)
{
    return token_accept_name(token, name) ? 0 : token_unexpected(*token, "a name", err);
}

int token_expect_end(struct token token, struct error *err)
{
    return token_accept_end(&token) ? 0 : token_unexpected(token, "the end", err);
}

int sql_locate(const char *sql, struct error *err)
{
    size_t used = strlen(err->message);

    if (err->place)
        snprintf(err->message + used, sizeof err->message - used, " (at character %zu)",
                 text_length(sql) - text_length(err->place) + 1);
    err->place = NULL;
    return -1;
}

int sql_split_table_name(const char *full_name, char vdb[TABLE_MAX_NAME + 1],
                         char name[TABLE_MAX_NAME + 1], struct error *err)
{
    struct token token = token_at(full_name);

    if (token_accept_table(&token, vdb, name) && token.kind == TOKEN_END)
        return 0;

    const char *dot = strchr(full_name, '.'), *rest = dot ? dot + 1 : full_name;
    if (!*rest || strlen(rest) > TABLE_MAX_NAME || rest - full_name > TABLE_MAX_NAME + 1)
        return error_set(err, "\"%s\" is not the name of a table", full_name);
    *(char *)mempcpy(vdb, full_name, dot ? (size_t)(dot - full_name) : 0) = '\0';
    memcpy(name, rest, strlen(rest) + 1);
    return 0;
}
