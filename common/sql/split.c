#include "common/sql/split.h"

#include "common/sql/token.h"

#include <strings.h>

enum { MAX_KEYS = 64 };

/* Tokens from `first` up to the text at `end`. */
struct span {
    struct token first;
    const char *end;
};

struct splitter {
    struct split *split;
    struct span items, keys[MAX_KEYS];
    size_t key_count, grouped_count; /* DISTINCT adds keys to those of GROUP BY */
    size_t value_count;
    struct buffer values;
    bool refused;
};

/* Moves to the first of these at the same depth; or else to the end of the depth, or the text. */
static struct token skip_to(struct token token, const char *stops)
{
    for (int depth = 0; token.kind != TOKEN_END; token = token_after(token)) {
        if (!depth && (token_is(token, stops) || token_is(token, ") ;")))
            break;
        depth += token_is(token, "(") - token_is(token, ")");
    }
    return token;
}

static struct span take_span(struct token *token, const char *stops)
{
    struct token first = *token;

    *token = skip_to(first, stops);
    return (struct span){first, token->text};
}

static bool is_single(struct span span)
{
    return token_after(span.first).text == span.end;
}

/* Without comments, which could swallow what follows. */
static void append_span(struct buffer *out, struct span span)
{
    for (struct token token = span.first, next; token.text < span.end; token = next) {
        next = token_after(token);
        buffer_append(out, token.text, token.size);
        buffer_append_text(out, next.text > token.text + token.size ? " " : "");
    }
}

static bool are_alike(struct token a, struct token b)
{
    char names[2][TABLE_MAX_NAME + 1];

    if (token_accept_name(&(struct token){a.kind, a.text, a.size}, names[0]) &&
        token_accept_name(&(struct token){b.kind, b.text, b.size}, names[1]))
        return !strcasecmp(names[0], names[1]);
    return a.size == b.size && !strncmp(a.text, b.text, a.size);
}

static bool is_column(const struct splitter *self, struct token token)
{
    char name[TABLE_MAX_NAME + 1];

    return token_accept_name(&token, name) && table_find_column(self->split->table, name) >= 0;
}

/* GROUP BY may give an item's number or its alias. */
static struct span resolve(struct splitter *self, struct span key)
{
    struct token token = self->items.first;

    if (!is_single(key) || is_column(self, key.first))
        return key;
    for (long number = 1; token.text < self->items.end; number++) {
        struct span item = take_span(&token, "AS , FROM");
        bool is_named = token_accept(&token, "AS") && are_alike(token, key.first);

        if (key.first.kind == TOKEN_NUMBER ? strtol(key.first.text, NULL, 10) == number : is_named)
            return item;
        token = token_after(skip_to(token, ", FROM"));
    }
    self->refused = true;
    return key;
}

static size_t add_key(struct splitter *self, struct span key)
{
    if (!(self->refused |= self->key_count == MAX_KEYS))
        self->keys[self->key_count++] = key;
    return self->key_count - 1;
}

static size_t add_value(struct splitter *self, const char *function, struct span operand)
{
    buffer_printf(&self->values, ", %s(", function);
    append_span(&self->values, operand);
    buffer_printf(&self->values, ") AS RgmaValue%zu", self->value_count);
    return self->value_count++;
}

/* Only a column has an affinity, which a plus takes away. */
static void append_key(struct splitter *self, size_t key)
{
    buffer_printf(&self->split->rest, is_single(self->keys[key]) ? "RgmaKey%zu" : "(+RgmaKey%zu)",
                  key);
}

/* Moves past the call, if `token` starts one of an aggregate. */
static bool rewrite_aggregate(struct splitter *self, struct token *token)
{
    struct token name = *token, inside = token_after(name);
    struct buffer *out = &self->split->rest;

    if (!token_is(name, "COUNT SUM TOTAL AVG MIN MAX") || !token_accept(&inside, "("))
        return false;

    bool is_distinct = token_accept(&inside, "DISTINCT");
    struct span operand = take_span(&inside, ",");
    char function[8] = "";
    if (!token_accept(&inside, ")")) /* min and max of several are no aggregates */
        return false;
    *token = inside;
    memcpy(function, name.text, name.size);
    if (is_distinct) {
        buffer_printf(out, "%s(DISTINCT RgmaKey%zu)", function, add_key(self, operand));
    } else if (token_is(name, "AVG")) {
        buffer_printf(out, "(total(RgmaValue%zu) / ", add_value(self, "total", operand));
        buffer_printf(out, "sum(RgmaValue%zu))", add_value(self, "count", operand));
    } else if (token_is(name, "COUNT")) {
        buffer_printf(out, "coalesce(sum(RgmaValue%zu), 0)", add_value(self, function, operand));
    } else {
        buffer_printf(out, "%s(RgmaValue%zu)", function, add_value(self, function, operand));
    }
    return true;
}

/* An expression counts only where it stands alone: a + b is not in a + b * 2. */
static bool rewrite_key(struct splitter *self, struct token previous, struct token *token)
{
    for (size_t i = 0; i < self->grouped_count; i++) {
        struct token own = self->keys[i].first, after = *token;

        for (; own.text < self->keys[i].end && are_alike(own, after); own = token_after(own))
            after = token_after(after);
        if (own.text >= self->keys[i].end &&
            (is_single(self->keys[i])
                 ? !token_is(previous, "AS .") && !token_is(after, "( .")
                 : token_is(previous, "SELECT DISTINCT BY , (") &&
                       (after.kind == TOKEN_END ||
                        token_is(after, ", ) ; AS FROM ASC DESC NULLS LIMIT ORDER")))) {
            append_key(self, i);
            *token = after;
            return true;
        }
    }
    return false;
}

/* A name that is both an alias and a column means one or the other by its place. Where that is not
 * plain, the statement is refused. */
static void rewrite(struct splitter *self, struct token previous, struct span span)
{
    for (struct token token = span.first; token.text < span.end;) {
        struct token start = token, next = token_after(token);

        if (!rewrite_aggregate(self, &token) && !rewrite_key(self, previous, &token)) {
            bool is_sorted_by =
                token_is(previous, "BY ,") && span.first.text > self->items.end &&
                (next.kind == TOKEN_END || token_is(next, ", ; ASC DESC NULLS LIMIT"));

            for (size_t i = 0; token_is(previous, "AS") && i < self->grouped_count; i++)
                self->refused |= is_single(self->keys[i]) && are_alike(self->keys[i].first, token);
            self->refused |= is_column(self, token) && !token_is(previous, "AS") &&
                             !token_is(next, "(") && !is_sorted_by;
            self->refused |=
                token_is(token, "* **") && token_is(previous, "SELECT DISTINCT ALL , .");
            buffer_append(&self->split->rest, token.text, token.size);
            token = next;
            buffer_append_text(&self->split->rest, next.text > start.text + start.size ? " " : "");
        } else {
            buffer_append_byte(&self->split->rest, ' ');
        }
        previous = start;
    }
}

static bool has_other_shape(struct token select)
{
    for (struct token token = token_after(select); token.kind != TOKEN_END;
         token = token_after(token))
        if (token_is(
                token,
                "SELECT VALUES OVER FILTER WINDOW COLLATE UNION INTERSECT EXCEPT RANDOM RANDOMBLOB "
                "GROUP_CONCAT STRING_AGG JSON_GROUP_ARRAY JSON_GROUP_OBJECT JSONB_GROUP_ARRAY JSONB_GROUP_OBJECT") ||
            (token_is(token, "IN") && !token_is(token_after(token), "(")))
            return true;
    return !token_is(select, "SELECT");
}

static void write_part(struct splitter *self, struct span source)
{
    struct buffer *out = &self->split->part;

    buffer_append_text(out, "SELECT count(*) AS RgmaRows");
    for (size_t i = 0; i < self->key_count; i++) {
        buffer_append_text(out, ", ");
        append_span(out, self->keys[i]);
        buffer_printf(out, " AS RgmaKey%zu", i);
    }
    buffer_printf(out, "%s ", buffer_text(&self->values));
    append_span(out, source);
    for (size_t i = 0; i < self->key_count; i++)
        buffer_printf(out, "%s%zu", i ? ", " : " GROUP BY ", i + 2);
}

bool sql_split(const char *sql, struct catalog *catalog, struct split *split)
{
    struct splitter self = {.split = split};
    struct token select = token_at(sql), token = token_after(select);
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];

    if (has_other_shape(select))
        return false;
    buffer_append_text(&split->rest,
                       token_accept(&token, "DISTINCT") ? "SELECT DISTINCT " : "SELECT ");
    self.items = take_span(&token, "FROM");

    struct token from = token;
    if (!token_accept(&token, "FROM") || !token_accept_table(&token, vdb, name) ||
        !(split->table = catalog->find(catalog, *vdb ? vdb : NULL, name)) ||
        !(token.kind == TOKEN_END || token_is(token, "WHERE GROUP HAVING ORDER LIMIT ;")))
        return false;
    token = skip_to(token, "GROUP HAVING ORDER LIMIT");

    struct span source = {from, token.text};
    if (token_accept(&token, "GROUP") && token_accept(&token, "BY"))
        do
            add_key(&self, resolve(&self, take_span(&token, ", HAVING ORDER LIMIT")));
        while (token_accept(&token, ","));
    self.grouped_count = self.key_count;
    rewrite(&self, select, self.items);
    buffer_append_text(&split->rest, " FROM " PARTS_TABLE " ");
    for (size_t i = 0; i < self.grouped_count; i++)
        buffer_printf(&split->rest, "%sRgmaKey%zu ", i ? ", " : "GROUP BY ", i);
    rewrite(&self, from, take_span(&token, ";"));
    write_part(&self, source);
    buffer_text(&split->part);
    buffer_text(&split->rest);

    bool is_split = !self.refused && (self.key_count || self.value_count) && !self.values.failed &&
                    !split->part.failed && !split->rest.failed;
    buffer_free(&self.values);
    return is_split;
}

void split_free(struct split *split)
{
    buffer_free(&split->part);
    buffer_free(&split->rest);
}
