#include "common/table/table.h"

#include <strings.h>

static const struct column metadata_columns[METADATA_COUNT] = {
    {"RgmaTimestamp", VALUE_TIMESTAMP, SQL_TIMESTAMP, .not_null = true, .metadata = true},
    {"RgmaLRT", VALUE_TIMESTAMP, SQL_TIMESTAMP, .not_null = true, .metadata = true},
    {"RgmaOriginalServer", VALUE_TEXT, SQL_VARCHAR, 255, .not_null = true, .metadata = true},
    {"RgmaOriginalClient", VALUE_TEXT, SQL_VARCHAR, 255, .not_null = true, .metadata = true},
};

const struct column *table_metadata_column(enum metadata which)
{
    return &metadata_columns[which];
}

int table_add_column(struct table *table, const struct column *column, struct error *err)
{
    if (table_find_column(table, column->name) >= 0)
        return error_set(err, "column %s is defined twice", column->name);
    if (!column->metadata && table->columns.count == TABLE_MAX_COLUMNS)
        return error_set(err, "a table has at most %d columns", TABLE_MAX_COLUMNS);
    return ARRAY_PUSH(table->columns, *column) ? 0 : error_no_memory(err);
}

int table_add_metadata(struct table *table, struct error *err)
{
    for (size_t i = 0; i < METADATA_COUNT; i++)
        if (table_add_column(table, &metadata_columns[i], err) < 0)
            return -1;
    return 0;
}

int table_find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (!strcasecmp(table->columns.items[i].name, name))
            return (int)i;
    return -1;
}

int table_need_column(const struct table *table, const char *name, struct error *err)
{
    int index = table_find_column(table, name);

    return index < 0 ? error_set(err, "no such column: %s", name) : index;
}

int table_check_given(const struct table *table, size_t column, bool *given, struct error *err)
{
    const char *name = table->columns.items[column].name;

    if (table->columns.items[column].metadata &&
        column != table_metadata_index(table, METADATA_TIMESTAMP))
        return error_set(err, "column %s is the server's to fill in", name);
    if (given[column])
        return error_set(err, "column %s is given twice", name);
    given[column] = true;
    return 0;
}

bool table_has_key(const struct table *table)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].key)
            return true;
    return false;
}

void table_free(struct table *table)
{
    free(table->columns.items);
    *table = (struct table){0};
}

static const char *without_default(const char *name)
{
    static const char prefix[] = "default.";

    return strncasecmp(name, prefix, sizeof prefix - 1) ? name : name + sizeof prefix - 1;
}

bool table_names_equal(const char *a, const char *b)
{
    return !strcasecmp(without_default(a), without_default(b));
}
