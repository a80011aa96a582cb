/* INSERT INTO [vdb.]table [(column, ...)] VALUES (literal, ...), ...
 *
 * It is read in steps, since the table must be looked up between them, and since the statements
 * of a batch usually share all that comes before their values. */
#pragma once

#include "common/sql/token.h"

/* Start with it zeroed, and use it for one statement after another. */
struct insert {
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];
    const struct table *table;
    ARRAY(size_t) columns; /* the table's column for each value */
    ARRAY(struct value) row;
    ARRAY(struct buffer) texts;
    struct buffer head; /* the last statement, up to its first parenthesis of values */
    struct token token;
    const char *sql;
};

/* Returns 1 if the statement starts as the last one did. Returns 0 once it has read `vdb` and
 * `name`, and insert_read_columns() must come next. Or -1. */
int insert_begin(struct insert *insert, const char *sql, struct error *err);
/* Borrows `table`. Of its metadata, only RgmaTimestamp may be given. */
int insert_read_columns(struct insert *insert, const struct table *table, struct error *err);
/* Fills `row` with a value that suits each column; metadata that is not given is NULL.
 * Returns 1 if another row follows, 0 after the last, or -1. */
int insert_read_row(struct insert *insert, struct error *err);

/* The next statement is read in full, whatever it starts with. */
static inline void insert_forget(struct insert *insert)
{
    insert->head.size = 0;
}

void insert_free(struct insert *insert);
