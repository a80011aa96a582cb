#include "common/sql/span.h"

#include <strings.h>

struct span span_take(struct token *token, const char *stops)
{
    struct token first = *token;

    for (int depth = 0; token->kind != TOKEN_END; *token = token_after(*token)) {
        if (!depth && (token_is(*token, stops) || token_is(*token, ") ;")))
            break;
        depth += token_is_symbol(*token, '(') - token_is_symbol(*token, ')');
    }
    return (struct span){first, token->text};
}

struct span span_bare(struct span span)
{
    for (int depth = 0; depth < 8 && !span_is_empty(span) && token_is_symbol(span.first, '(');
         depth++) {
        struct token token = token_after(span.first);
        struct span inside = span_take(&token, "");

        if (!token_accept(&token, ")") || token.text != span.end)
            break;
        span = inside;
    }
    return span;
}

bool span_has(struct span span, const char *choices)
{
    SPAN_EACH (token, span)
        if (token_is(token, choices))
            return true;
    return false;
}

void token_append(struct buffer *out, struct token token)
{
    buffer_append(out, token.text, token.size);
    buffer_append_text(out, token_after(token).text > token.text + token.size ? " " : "");
}

void span_append(struct buffer *out, struct span span)
{
    SPAN_EACH (token, span)
        token_append(out, token);
}

bool tokens_are_alike(struct token a, struct token b)
{
    char names[2][TABLE_MAX_NAME + 1];

    if (token_accept_name(&(struct token){a.kind, a.text, a.size}, names[0]) &&
        token_accept_name(&(struct token){b.kind, b.text, b.size}, names[1]))
        return !strcasecmp(names[0], names[1]);
    return a.size == b.size && !strncmp(a.text, b.text, a.size);
}
