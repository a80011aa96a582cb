/* Stretches of a statement. */
#pragma once

#include "common/sql/token.h"

/* Tokens from `first` up to the text at `end`. A zeroed one is empty. */
struct span {
    struct token first;
    const char *end;
};

#define SPAN_EACH(name, span) \
    for (struct token name = (span).first; (name).text != (span).end; (name) = token_after(name))

static inline bool span_is_empty(struct span span)
{
    return span.first.text == span.end;
}

static inline bool span_is_single(struct span span)
{
    return !span_is_empty(span) && token_after(span.first).text == span.end;
}

/* Moves to the first of `stops` at the same depth; or else to the end of the depth, or the text. */
struct span span_take(struct token *token, const char *stops);
/* Without the parentheses around all of it, which mean nothing to SQLite. */
struct span span_bare(struct span span);
bool span_has(struct span span, const char *choices);

/* Appends a token, and a space for any blanks or comments after it. */
void token_append(struct buffer *out, struct token token);
void span_append(struct buffer *out, struct span span);
/* Names are alike in any letter case and quotation. */
bool tokens_are_alike(struct token a, struct token b);
