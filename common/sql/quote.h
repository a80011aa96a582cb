/* Writes SQL. */
#pragma once

#include "common/table/condition.h"

/* Appends `text` between two of `mark`: ' for a string, " for a name. */
void sql_append_quoted(struct buffer *out, char mark, const char *text);
/* Quotes the name only if it is not a plain word. */
void sql_append_name(struct buffer *out, const char *name);
void sql_append_literal(struct buffer *out, struct value value);
/* In parentheses throughout. */
void sql_append_condition(struct buffer *out, const struct table *table,
                          const struct condition *condition);
