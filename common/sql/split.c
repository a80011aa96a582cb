#include "common/sql/split.h"

#include "common/base/number.h"
#include "common/sql/quote.h"
#include "common/sql/time_unit.h"

#include <stdio.h>

static const char *const function_names[AGGREGATE_KIND_COUNT] = {"count", "sum", "total", "avg",
                                                                 "min",   "max", "count"};

static size_t end_text(struct split *self, size_t start)
{
    buffer_trim(&self->texts);
    buffer_append_byte(&self->texts, 0);
    return start;
}

static size_t add_text(struct split *self, struct span span)
{
    size_t start = self->texts.size;

    clauses_append_plain(self->clauses, span, &self->texts);
    return end_text(self, start);
}

static const char *text_at(const struct split *self, size_t start)
{
    return self->texts.failed ? "" : self->texts.data + start;
}

static struct split_key *find_column_key(struct split *self, int column)
{
    for (size_t i = 0; column >= 0 && i < self->key_count; i++)
        if (self->keys[i].column == column)
            return &self->keys[i];
    return NULL;
}

/* A column that is wanted in two units is grouped by the finer. NULL if there are too many. */
static struct split_key *add_key(struct split *self, size_t text, int64_t unit)
{
    const struct table *table = self->clauses->table;
    struct token token = token_at(text_at(self, text));
    int column = clauses_accept_column(self->clauses, (struct token){0}, &token);
    struct split_key *key = find_column_key(self, column = token.kind == TOKEN_END ? column : -1);

    if (!key && self->key_count < COUNT_OF(self->keys)) {
        *(key = &self->keys[self->key_count]) = (struct split_key){.text = text, column, unit};
        if (column < 0)
            snprintf(key->name, sizeof key->name, "%sKey%zu", self->table_name, self->key_count);
        else
            memcpy(key->name, table->columns.items[column].name, sizeof key->name);
        self->key_count++;
    }
    if (key)
        key->unit = MIN(key->unit, unit);
    return key;
}

/* A column, where an expression names it. */
struct mention {
    int column; /* -1 if there is none */
    struct span span;
    int64_t unit; /* of a timestamp, if only the unit that it is in matters here */
};

/* Moves past the column, if `token` is at one. `call` is at the innermost function's name. */
static struct mention accept_mention(const struct clauses *clauses, struct token previous,
                                     struct token call, struct token *token)
{
    struct mention mention = {.span.first = *token};

    mention.column = clauses_accept_column(clauses, previous, token);
    mention.span.end = token->text;
    if (mention.column >= 0 &&
        clauses->table->columns.items[mention.column].type == VALUE_TIMESTAMP)
        mention.unit = sql_time_unit(call, mention.span);
    return mention;
}

/* A term with no column is refused, since SQLite may take it for an item's number. */
static bool add_term(struct split *self, struct span term)
{
    size_t text = add_text(self, term), mentions = 0;
    bool is_whole =
        !self->can_compute || self->can_compute(text_at(self, text), self->clauses->table);
    struct token previous = {0}, call = {0};
    struct split_key *key = NULL;

    for (struct token token = term.first, start; token.text < term.end; previous = start) {
        start = token;
        call = token_is_symbol(start, '(') ? previous : call;

        struct mention mention = accept_mention(self->clauses, previous, call, &token);
        if (mention.column < 0)
            token = token_after(token);
        else if (mentions++,
                 !is_whole && (key = add_key(self, add_text(self, mention.span), mention.unit)))
            key->is_grouped_by = true;
    }
    if (is_whole && (key = add_key(self, text, 0))) {
        key->is_grouped_by = true;
        key->span = key->column < 0 ? term : key->span;
    }
    return mentions && key && (is_whole || self->regroups);
}

static const char *add_value(struct split *self, enum aggregate_kind kind, size_t text)
{
    struct split_value *value = self->values;

    for (; value < self->values + self->value_count; value++)
        if (value->kind == kind && !strcmp(text_at(self, value->text), text_at(self, text)))
            return value->name;
    if ((self->rest.failed |= self->value_count == COUNT_OF(self->values)))
        return "";
    *value = (struct split_value){.text = text, kind};
    snprintf(value->name, sizeof value->name, "%sValue%zu", self->table_name, self->value_count++);
    return value->name;
}

static size_t add_operand(struct split *self, const struct aggregate_call *call)
{
    bool counts_rows = token_is(call->name, "COUNT") && !call->is_distinct &&
                       span_is_single(call->operand) && token_is(call->operand.first, "*");
    bool filters = !span_is_empty(call->filter);
    size_t start = self->texts.size;

    buffer_append_text(&self->texts, filters ? "CASE WHEN " : "");
    clauses_append_plain(self->clauses, call->filter, &self->texts);
    buffer_append_text(&self->texts, filters ? " THEN " : "");
    if (counts_rows)
        buffer_append_text(&self->texts, "1");
    else
        clauses_append_plain(self->clauses, call->operand, &self->texts);
    buffer_append_text(&self->texts, filters ? " END" : "");
    return end_text(self, start);
}

static bool is_cast(struct span span)
{
    struct span after = {token_after(span.first), span.end};

    return token_is(span.first, "CAST") && span_bare(after).first.text != after.first.text;
}

/* Only a column or a cast has an affinity, which a plus takes away. */
static void append_key(struct buffer *out, const struct split_key *key)
{
    buffer_append_text(out, is_cast(key->span) ? "" : "+");
    sql_append_quoted(out, '"', key->name);
}

static bool rewrite_aggregate(struct split *self, const struct aggregate_call *call)
{
    size_t text = add_operand(self, call);
    struct buffer *out = &self->rest;
    enum aggregate_kind kind = AGGREGATE_COUNT;

    while (!token_is(call->name, function_names[kind]))
        kind++;
    if (!self->regroups) {
        buffer_printf(out, "+%s",
                      add_value(self, call->is_distinct ? AGGREGATE_COUNT_DISTINCT : kind, text));
        return !call->is_distinct || kind == AGGREGATE_COUNT;
    }
    if (call->is_distinct) {
        const struct split_key *key = add_key(self, text, 0);

        buffer_printf(out, "%s(DISTINCT \"%s\")", function_names[kind], key ? key->name : "");
        return key;
    }
    if (kind == AGGREGATE_AVG) {
        buffer_printf(out, "(total(%s) / ", add_value(self, AGGREGATE_TOTAL, text));
        buffer_printf(out, "sum(%s))", add_value(self, AGGREGATE_COUNT, text));
    } else if (kind == AGGREGATE_COUNT) {
        buffer_printf(out, "coalesce(sum(%s), 0)", add_value(self, kind, text));
    } else {
        buffer_printf(out, "%s(%s)", function_names[kind], add_value(self, kind, text));
    }
    return true;
}

/* An expression counts only where no operator takes a piece of it: a + b is not in a + b * 2. */
static bool stands_alone(struct span key, struct token previous, struct token next)
{
    struct token loose = key.first;

    span_take(
        &loose,
        "+ - << >> & | < <= > >= = == != <> IS IN NOT LIKE GLOB MATCH REGEXP BETWEEN ISNULL NOTNULL AND OR");
    if (loose.text >= key.end) /* a product, or tighter */
        return (previous.kind == TOKEN_END ||
                token_is(previous, ", ( AND OR WHEN THEN ELSE = < <= > >=")) &&
               !token_is(next, "|| ** . (") && strncmp(next.text, "->", 2) != 0 &&
               !span_has(key, "**");
    return (previous.kind == TOKEN_END || token_is(previous, ", (")) &&
           token_is(next, ", ) AS ASC DESC NULLS");
}

static bool rewrite_key(struct split *self, struct token previous, struct token *token,
                        const char *end)
{
    for (const struct split_key *key = self->keys; key < self->keys + self->key_count; key++) {
        struct token own = key->span.first, after = *token;

        for (; own.text < key->span.end && after.text < end && tokens_are_alike(own, after);
             own = token_after(own))
            after = token_after(after);
        if (!span_is_empty(key->span) && own.text == key->span.end &&
            stands_alone(key->span, previous, after.text == end ? token_at(",") : after)) {
            append_key(&self->rest, key);
            *token = after;
            return true;
        }
    }
    return false;
}

/* False if it needs a column that the groups do not have. */
static bool rewrite(struct split *self, struct span span)
{
    struct token previous = {0}, call = {0};

    for (struct token token = span.first, start; token.text < span.end; previous = start) {
        struct aggregate_call aggregate;

        start = token;
        call = token_is_symbol(start, '(') ? previous : call;
        if (sql_accept_aggregate(&token, &aggregate)
                ? !rewrite_aggregate(self, &aggregate)
                : (rewrite_key(self, previous, &token, span.end), false))
            return false;
        if (token.text != start.text) {
            buffer_append_byte(&self->rest, ' ');
            start = token_at(")");
            continue;
        }

        struct mention mention = accept_mention(self->clauses, previous, call, &token);
        const struct split_key *key = find_column_key(self, mention.column);
        if (mention.column >= 0 && (!key || !key->is_grouped_by || mention.unit < key->unit))
            return false;
        token = mention.column < 0 ? token_after(token) : token;
        span_append(&self->rest, (struct span){start, token.text});
    }
    return true;
}

/* An item keeps the name that SQLite would give it: its text. */
static bool rewrite_item(struct split *self, const struct item *item)
{
    struct token token = span_bare(item->expression).first, last = item->expression.first;
    struct buffer *out = &self->rest;

    if (!rewrite(self, item->expression))
        return false;
    if (item->alias.kind) {
        buffer_printf(out, " AS %.*s", (int)item->alias.size, item->alias.text);
    } else if (clauses_accept_column(self->clauses, (struct token){0}, &token) < 0 ||
               token.text != span_bare(item->expression).end) {
        SPAN_EACH (each, item->expression)
            last = each;

        char *name = strndup(item->expression.first.text,
                             (size_t)(last.text + last.size - item->expression.first.text));
        buffer_append_text(out, " AS ");
        sql_append_quoted(out, '"', name ? name : "");
        out->failed |= !name;
        free(name);
    }
    return true;
}

/* In ORDER BY a name alone is an alias, if there is one, even where a column has that name too. */
static bool rewrite_terms(struct split *self, const char *keywords, struct span terms)
{
    bool sorts = terms.first.text == self->clauses->order.first.text;

    for (struct token token = terms.first; token.text < terms.end; token_accept(&token, ",")) {
        struct span term =
            span_take(&token, ", ASC DESC NULLS HAVING ORDER LIMIT UNION INTERSECT EXCEPT");
        struct span bare = span_bare(term);

        buffer_append_text(&self->rest, term.first.text == terms.first.text ? keywords : ", ");
        if (span_is_empty(term))
            return false;
        if (sorts && span_is_single(bare) && clauses_find_alias(self->clauses, bare.first))
            span_append(&self->rest, term);
        else if (!rewrite(self, term))
            return false;
        buffer_append_byte(&self->rest, ' ');
        span_append(&self->rest, span_take(&token, ", HAVING ORDER LIMIT UNION INTERSECT EXCEPT"));
    }
    return true;
}

static bool add_terms(struct split *self, bool from_items)
{
    const struct clauses *clauses = self->clauses;
    struct token token = clauses->group.first;

    for (size_t i = 0; from_items && i < clauses->item_count; i++)
        if (!add_term(self, span_bare(clauses->items[i].expression)))
            return false;
    if (span_is_empty(clauses->group))
        return from_items || clauses->has_aggregates;
    do {
        if (!add_term(self,
                      clauses_resolve(
                          clauses, span_take(&token, ", HAVING ORDER LIMIT UNION INTERSECT EXCEPT"),
                          false)))
            return false;
    } while (token_accept(&token, ","));
    return true;
}

bool sql_split(struct split *split)
{
    const struct clauses *clauses = split->clauses;
    bool only_distinct =
        clauses->is_distinct && !clauses->has_aggregates && span_is_empty(clauses->group);
    struct buffer *out = &split->rest;

    if (clauses->has_star || !add_terms(split, only_distinct))
        return false;
    buffer_append_text(out, clauses->is_distinct && (split->regroups || !only_distinct)
                                ? "SELECT DISTINCT "
                                : "SELECT ");
    for (size_t i = 0; i < clauses->item_count; i++)
        if (buffer_append_text(out, i ? ", " : ""), !rewrite_item(split, &clauses->items[i]))
            return false;
    /* Without these, SQLite refuses a HAVING, or an aggregate in ORDER BY. */
    if (span_is_empty(clauses->group) && !split->value_count &&
        (!span_is_empty(clauses->having) || !split->key_count))
        return false;
    clauses_append_from(clauses, split->table_name, out);
    if (split->regroups && !rewrite_terms(split, "GROUP BY ", clauses->group))
        return false;
    buffer_append_text(out, span_is_empty(clauses->having) ? ""
                            : split->regroups              ? " HAVING "
                                                           : " WHERE ");
    if (!rewrite(split, clauses->having) || !rewrite_terms(split, " ORDER BY ", clauses->order))
        return false;
    buffer_append_text(out, span_is_empty(clauses->limit) ? "" : " LIMIT ");
    span_append(out, clauses->limit);
    buffer_text(out);
    return !out->failed && !split->texts.failed;
}

void split_append_value(const struct split *split, const struct split_value *value,
                        struct buffer *out)
{
    buffer_printf(out, "%s(%s%s)", function_names[value->kind],
                  value->kind == AGGREGATE_COUNT_DISTINCT ? "DISTINCT " : "",
                  text_at(split, value->text));
}

void split_append_part(const struct split *split, struct buffer *out)
{
    const struct clauses *clauses = split->clauses;

    buffer_append_text(out, "SELECT count(*) AS RgmaRows");
    for (const struct split_key *key = split->keys; key < split->keys + split->key_count; key++) {
        buffer_printf(out, ", %s AS ", text_at(split, key->text));
        sql_append_quoted(out, '"', key->name);
    }
    for (const struct split_value *value = split->values;
         value < split->values + split->value_count; value++) {
        buffer_append_text(out, ", ");
        split_append_value(split, value, out);
        buffer_printf(out, " AS %s", value->name);
    }
    buffer_append_text(out, " FROM ");
    span_append(out, clauses->source);
    buffer_append_text(out, span_is_empty(clauses->where) ? "" : " WHERE ");
    clauses_append_plain(clauses, clauses->where, out);
    for (size_t i = 0; i < split->key_count; i++)
        buffer_printf(out, "%s%zu", i ? ", " : " GROUP BY ", i + 2);
}

void split_free(struct split *split)
{
    buffer_free(&split->texts);
    buffer_free(&split->rest);
}
