/* The only SQL tokenizer. It cuts text where SQLite would. */
#pragma once

#include "common/table/table.h"

#define SQL_MAX_SIZE ((size_t)1 << 20)

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,   /* a keyword or a bare name */
    TOKEN_QUOTED, /* a name in "", `` or [] */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_BROKEN, /* a quotation that never ends */
};

struct token {
    enum token_kind kind;
    const char *text;
    size_t size;
};

/* Skips blanks, comments and byte-order marks, and gives the token after them. */
struct token token_at(const char *sql);

static inline struct token token_after(struct token token)
{
    return token_at(token.text + token.size);
}

/* Whether it is one of these keywords or symbols, which are separated by spaces. */
bool token_is(struct token token, const char *choices);

static inline bool token_is_symbol(struct token token, char symbol)
{
    return token.kind == TOKEN_SYMBOL && token.size == 1 && *token.text == symbol;
}

/* Each of these moves on, and returns true, only if it finds what it looks for. */
bool token_accept(struct token *token, const char *choices);
bool token_accept_name(struct token *token, char name[TABLE_MAX_NAME + 1]);
/* "name" or "vdb.name". The VDB is empty if there is none. */
bool token_accept_table(struct token *token, char vdb[TABLE_MAX_NAME + 1],
                        char name[TABLE_MAX_NAME + 1]);
/* A string or a signed number. A string is held in `text`. */
bool token_accept_literal(struct token *token, struct value *value, struct buffer *text);
/* Semicolons, then nothing. */
bool token_accept_end(struct token *token);

/* Reports what was expected instead of `token`. Returns -1. */
int token_unexpected(struct token token, const char *expected, struct error *err);
/* These accept, or else report. */
int token_expect(struct token *token, const char *wanted, struct error *err);
int token_expect_name(struct token *token, char name[TABLE_MAX_NAME + 1], struct error *err);
int token_expect_end(struct token token, struct error *err);
/* Adds to the message where in `sql` the fault is, if that is known. Returns -1. */
int sql_locate(const char *sql, struct error *err);

/* Reads all of `full_name` as token_accept_table() does, or else cuts it at its dot. */
int sql_split_table_name(const char *full_name, char vdb[TABLE_MAX_NAME + 1],
                         char name[TABLE_MAX_NAME + 1], struct error *err);

/* The usual numbers have so few digits that one exact division gives the nearest real. False for
 * any other text, which must start with a digit unless it is a TOKEN_NUMBER. */
bool token_read_short_number(struct token token, bool negative, struct value *value);
