#include "common/sql/clauses.h"

#define COMPOUND "UNION INTERSECT EXCEPT"
#define OPERATOR_WORDS "AND OR NOT IS IN LIKE GLOB MATCH REGEXP BETWEEN ESCAPE COLLATE"
/* Each level of parentheses may be read once more. */
enum { MAX_DEPTH = 30 };

bool sql_accept_aggregate(struct token *token, struct aggregate_call *call)
{
    struct token at = *token;

    *call = (struct aggregate_call){.name = at};
    if (!token_accept(&at, "COUNT SUM TOTAL AVG MIN MAX") || !token_accept(&at, "("))
        return false;
    call->is_distinct = token_accept(&at, "DISTINCT");
    call->operand = span_take(&at, ",");
    if (!token_accept(&at, ")")) /* min and max of several are no aggregates */
        return false;
    *token = at;
    if (token_accept(&at, "FILTER") && token_accept(&at, "(") && token_accept(&at, "WHERE")) {
        call->filter = span_take(&at, "");
        *token = token_after(at);
    }
    return true;
}

static bool is_name(struct token token)
{
    return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED;
}

static struct item read_item(struct span span)
{
    struct token before = {0}, last = {0};

    SPAN_EACH (token, span) {
        before = last;
        last = token;
    }
    if (token_is(before, "AS"))
        return (struct item){{span.first, before.text}, last};
    if (before.kind && is_name(last) && !token_is(last, "END NULL ISNULL NOTNULL") &&
        (before.kind == TOKEN_SYMBOL ? token_is_symbol(before, ')')
                                     : !token_is(before, OPERATOR_WORDS)))
        return (struct item){{span.first, last.text}, last};
    return (struct item){.expression = span};
}

static bool read_items(struct clauses *self, struct token *token)
{
    do {
        struct span span = span_take(token, ", FROM SELECT " COMPOUND);

        if (span_is_empty(span) || self->item_count == MAX_ITEMS)
            return false;
        self->items[self->item_count++] = read_item(span);
    } while (token_accept(token, ","));
    return token_accept(token, "FROM");
}

static bool read_table(struct clauses *self, struct token *token, struct catalog *catalog)
{
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];
    struct token first = *token;

    if (!token_accept_table(token, vdb, name) ||
        !(self->table = catalog->find(catalog, *vdb ? vdb : NULL, name)))
        return false;
    self->source = (struct span){first, token->text};
    self->qualifier = *vdb ? token_after(token_after(first)) : first;
    if (token_accept(token, "AS") ||
        (is_name(*token) && !token_is(*token, "WHERE GROUP HAVING ORDER LIMIT " COMPOUND))) {
        self->qualifier = *token;
        return token_accept_name(token, name);
    }
    return true;
}

/* False if the keyword is there, but nothing after it. */
static bool read_clause(struct token *token, const char *keyword, struct span *span)
{
    if (!token_accept(token, keyword))
        return true;
    if (token_is(*token, "BY") != (!strcmp(keyword, "GROUP") || !strcmp(keyword, "ORDER")))
        return false;
    token_accept(token, "BY");
    *span = span_take(token, "WHERE GROUP HAVING ORDER LIMIT " COMPOUND);
    return !span_is_empty(*span);
}

static bool survey(struct clauses *self)
{
    struct token previous = self->all.first;
    int depth = 0;

    SPAN_EACH (token, self->all)
        if ((depth += token_is_symbol(token, '(') - token_is_symbol(token, ')')) > MAX_DEPTH)
            return false;
    SPAN_EACH (token, ((struct span){token_after(previous), self->all.end})) {
        if (token.kind == TOKEN_BROKEN ||
            (token.kind == TOKEN_WORD &&
             token_is(
                 token,
                 "SELECT VALUES OVER WINDOW COLLATE RANDOM RANDOMBLOB ROWID OID _ROWID_ GROUP_CONCAT "
                 "STRING_AGG JSON_GROUP_ARRAY JSON_GROUP_OBJECT JSONB_GROUP_ARRAY JSONB_GROUP_OBJECT")) ||
            (token_is(previous, "IN") && !token_is_symbol(token, '(')) ||
            (token_is(token, "FROM") && token_is(previous, "DISTINCT")))
            return false;
        self->has_aggregates |= sql_accept_aggregate(
            &(struct token){token.kind, token.text, token.size}, &(struct aggregate_call){0});
        self->has_star |= token_is(token, "* **") && token_is(previous, "SELECT DISTINCT ALL , .");
        previous = token;
    }
    return true;
}

bool clauses_read(struct clauses *self, struct token select, bool in_compound,
                  struct catalog *catalog)
{
    struct token token = select;

    *self = (struct clauses){0};
    if (!token_accept(&token, "SELECT"))
        return false;
    if (!(self->is_distinct = token_accept(&token, "DISTINCT")))
        token_accept(&token, "ALL");
    if (!read_items(self, &token) || !read_table(self, &token, catalog) ||
        !read_clause(&token, "WHERE", &self->where) ||
        !read_clause(&token, "GROUP", &self->group) ||
        !read_clause(&token, "HAVING", &self->having) ||
        (!in_compound && (!read_clause(&token, "ORDER", &self->order) ||
                          !read_clause(&token, "LIMIT", &self->limit))))
        return false;
    self->all = (struct span){select, token.text};
    return (token.kind == TOKEN_END || token_is(token, ") ;") ||
            (in_compound && token_is(token, "ORDER LIMIT")) ||
            (token_is(token, COMPOUND) && span_is_empty(self->order) &&
             span_is_empty(self->limit))) &&
           survey(self);
}

int clauses_accept_column(const struct clauses *self, struct token previous, struct token *token)
{
    struct token at = *token;
    char name[TABLE_MAX_NAME + 1];

    if (!is_name(at) || token_is(previous, "AS ."))
        return -1;
    if (token_is_symbol(token_after(at), '.') && tokens_are_alike(at, self->qualifier))
        at = token_after(token_after(at));

    int column = token_accept_name(&at, name) && !token_is(at, "( .")
                     ? table_find_column(self->table, name)
                     : -1;
    if (column >= 0)
        *token = at;
    return column;
}

const struct item *clauses_find_alias(const struct clauses *self, struct token name)
{
    for (size_t i = 0; is_name(name) && i < self->item_count; i++) {
        struct token alias = self->items[i].alias;

        alias.kind = alias.kind == TOKEN_STRING ? TOKEN_QUOTED : alias.kind;
        if (alias.kind && tokens_are_alike(alias, name))
            return &self->items[i];
    }
    return NULL;
}

struct span clauses_resolve(const struct clauses *self, struct span term, bool prefers_alias)
{
    struct value number;

    if (!span_is_single(term = span_bare(term)))
        return term;

    struct token token = term.first;
    const struct item *item = clauses_find_alias(self, token);
    if (token.kind == TOKEN_NUMBER && token_read_short_number(token, false, &number) &&
        number.type == VALUE_INTEGER && number.integer > 0 &&
        (size_t)number.integer <= self->item_count && !self->has_star)
        item = &self->items[number.integer - 1];
    else if (!prefers_alias && clauses_accept_column(self, self->all.first, &token) >= 0)
        item = NULL;
    return item ? span_bare(item->expression) : term;
}

void clauses_append_plain(const struct clauses *self, struct span span, struct buffer *out)
{
    struct token previous = self->all.first;

    for (struct token token = span.first, start; token.text < span.end; previous = start) {
        const struct item *item = NULL;

        start = token;
        if (clauses_accept_column(self, previous, &token) >= 0) {
            token_append(out, token_after(start).text == token.text
                                  ? start
                                  : token_after(token_after(start)));
            continue;
        }
        token = token_after(start);
        if (start.text > self->source.end && !token_is(previous, "AS .") && !token_is(token, "( ."))
            item = clauses_find_alias(self, start);
        if (!item || out->size > SQL_MAX_SIZE) {
            token_append(out, start);
            continue;
        }
        buffer_append_text(out, span_is_single(item->expression) ? "" : "(");
        clauses_append_plain(self, item->expression, out);
        buffer_append_text(out, span_is_single(item->expression) ? " " : ") ");
    }
}

void clauses_append_from(const struct clauses *self, const char *table, struct buffer *out)
{
    buffer_printf(out, " FROM %s ", table);
    if (span_has((struct span){self->all.first, self->source.first.text}, ".") ||
        span_has((struct span){token_at(self->source.end), self->all.end}, "."))
        buffer_printf(out, "AS %.*s ", (int)self->qualifier.size, self->qualifier.text);
}
