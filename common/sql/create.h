/* The CREATE statements. */
#pragma once

#include "common/table/table.h"

/* Parses CREATE TABLE into a zeroed `table`, without the metadata columns. The caller frees the
 * table, after a failure too. */
int sql_parse_create(const char *sql, struct table *table, struct error *err);
/* Parses only a type, such as VARCHAR(8), into `column`. */
int sql_parse_type(const char *sql, struct column *column, struct error *err);
/* Refuses what cannot be the name of a table, view or index; or of a user's column. */
int sql_check_name(const char *name, bool of_column, struct error *err);

struct sql_name {
    char text[TABLE_MAX_NAME + 1];
};

/* An index or a view: a name for some columns of a table. The caller frees `columns.items`. */
struct column_list {
    char name[TABLE_MAX_NAME + 1], table[TABLE_MAX_NAME + 1];
    ARRAY(struct sql_name) columns; /* empty for a view of `*` */
};

/* These two fill a zeroed list. */
int sql_parse_create_index(const char *sql, struct column_list *index, struct error *err);
int sql_parse_create_view(const char *sql, struct column_list *view, struct error *err);
