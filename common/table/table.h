/* The definition of a table. It is immutable once built. */
#pragma once

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/table/column.h"

#define TABLE_MAX_COLUMNS 1000
/* Room for "vdb.table". */
#define TABLE_FULL_NAME_SIZE (2 * TABLE_MAX_NAME + 2)

/* Every R-GMA table ends with these columns, which the server fills in. */
enum metadata {
    METADATA_TIMESTAMP,
    METADATA_LRT,
    METADATA_SERVER,
    METADATA_CLIENT,
    METADATA_COUNT,
};

struct table {
    char name[TABLE_MAX_NAME + 1];
    char full_name[TABLE_FULL_NAME_SIZE]; /* "vdb.table", once it is in a schema */
    ARRAY(struct column) columns;
};

int table_add_column(struct table *table, const struct column *column, struct error *err);
int table_add_metadata(struct table *table, struct error *err);
/* Names match in any letter case. Returns the column's index, or -1. */
int table_find_column(const struct table *table, const char *name);
/* The same, where a missing column is an error. */
int table_need_column(const struct table *table, const char *name, struct error *err);
/* Refuses a column that a publisher may not give, or that `given` marks already; and marks it. */
int table_check_given(const struct table *table, size_t column, bool *given, struct error *err);
bool table_has_key(const struct table *table);
/* Releases the columns, and leaves an empty table. */
void table_free(struct table *table);

const struct column *table_metadata_column(enum metadata which);

/* The table must have its metadata. */
static inline size_t table_metadata_index(const struct table *table, enum metadata which)
{
    return table->columns.count - METADATA_COUNT + which;
}

/* Compares "vdb.table" names in any letter case. A bare name is in the VDB "default". */
bool table_names_equal(const char *a, const char *b);
