#include "cli/shell/statement.h"

#include "cli/commands/commands.h"
#include "cli/interrupt.h"

#include <ctype.h>

#define NEEDS_MORE \
    "SELECT DISTINCT ALL FROM JOIN ON WHERE AND OR NOT BY HAVING UNION EXCEPT INTERSECT AS INTO " \
    "VALUES LIMIT LIKE IN BETWEEN IS"

static bool is_sql(struct token first)
{
    return token_is(first, "SELECT WITH EXPLAIN INSERT") ||
           (token_is(first, "CREATE ALTER DROP") && !token_is(token_after(first), "TOKEN"));
}

static void run(struct gatherer *self, char *text)
{
    char *end = text + strlen(text);

    while (end > text && (isspace((unsigned char)end[-1]) || end[-1] == ';'))
        *--end = '\0';

    struct token first = token_at(text);
    if (first.kind != TOKEN_END && !self->session->leaving && !interrupt_pending())
        self->failed |= command_run(self->session, first.text) < 0;
}

void gatherer_discard(struct gatherer *self)
{
    buffer_free(&self->text);
    *self = (struct gatherer){self->session, .failed = self->failed};
}

void gatherer_finish(struct gatherer *self)
{
    self->failed |= self->text.failed;
    if (self->text.size && !self->text.failed)
        run(self, (char *)buffer_text(&self->text));
    gatherer_discard(self);
}

/* Reads on from where it stopped. Returns the semicolon that ends the statement, or NULL. */
static const char *scan(struct gatherer *self)
{
    const char *text = buffer_text(&self->text);

    self->in_quotation = false;
    for (struct token token = token_at(text + self->scanned); token.kind != TOKEN_END;
         token = token_after(token)) {
        if (token_is_symbol(token, ';'))
            return token.text;
        if ((self->in_quotation = token.kind == TOKEN_BROKEN))
            break;
        self->has_select |= !self->depth && token_is(token, "SELECT");
        self->has_body |= !self->depth && token_is(token, "FROM VALUES CREATE ADD DROP MODIFY");
        self->depth += token_is_symbol(token, '(') - token_is_symbol(token, ')');
        self->dangles =
            token.kind == TOKEN_SYMBOL ? !token_is_symbol(token, ')') : token_is(token, NEEDS_MORE);
        self->scanned = (size_t)(token.text + token.size - text);
    }
    return NULL;
}

bool gatherer_is_whole(const struct gatherer *self, bool typed)
{
    if (!self->text.size || self->depth > 0 || self->dangles || self->in_quotation)
        return false;

    struct token first = token_at(self->text.data);
    if (token_is(first, "WITH") ||
        (token_is(first, "CREATE") && token_is(token_after(first), "VIEW")))
        return self->has_select;
    return !typed || (self->has_body && (!token_is(first, "CREATE") || strchr(first.text, '(')));
}

void gatherer_add(struct gatherer *self, const char *line)
{
    char *copy = NULL;

    while (line) {
        struct token first = token_at(line);

        if (!self->in_quotation && (*first.text == '#' || (!self->text.size && !first.size)))
            break;
        if (!self->text.size && !is_sql(first)) {
            buffer_append_text(&self->text, line);
            gatherer_finish(self);
            break;
        }
        buffer_printf(&self->text, "%s\n", line);

        const char *semicolon = self->text.failed ? NULL : scan(self);
        if (!semicolon)
            break;
        free(copy);
        line = copy = strndup(semicolon + 1, strlen(semicolon + 1) - 1);
        self->failed |= !copy;
        self->text.size = (size_t)(semicolon - self->text.data);
        gatherer_finish(self);
    }
    free(copy);
}
