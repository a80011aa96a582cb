/* Turns R-GMA's SELECT into SQLite's. */
#pragma once

#include "common/table/table.h"

/* SQLite has no power operator, so ** becomes this one, which binds as tightly, and which a
 * connection can give another meaning. */
#define SQL_POWER_OPERATOR "->>"

typedef ARRAY(const struct table *) table_list;

/* From this offset on, the new text is a copy of `source`. */
struct rewrite_shift {
    size_t from;
    const char *source;
};

/* Start with it zeroed but for `tables`, those that the statement names. */
struct rewrite {
    const table_list *tables;
    struct buffer out;
    bool uses_power, uses_json_arrow;
    ARRAY(struct rewrite_shift) shifts;
};

/* Quotes `default.`, and the tables and columns whose names only SQLite reserves; and spells out
 * `**`, as all columns or as the power operator. Check out.failed. */
void sql_rewrite(struct rewrite *rewrite, const char *sql);
/* The place in the original text that an offset in the new text came from. */
const char *rewrite_source(const struct rewrite *rewrite, size_t offset);
void rewrite_free(struct rewrite *rewrite);
