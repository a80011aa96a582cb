#pragma once

#include "common/table/table.h"

/* Parses CREATE TABLE into a zeroed `table`, without the metadata columns. The caller frees the
 * table, after a failure too. */
int sql_parse_create(const char *sql, struct table *table, struct error *err);

/* The SQL name of a column's type, and the other way round: VALUE_NULL for an unknown name. */
const char *column_type_name(const struct column *column);
enum value_type column_type_named(const char *name);
