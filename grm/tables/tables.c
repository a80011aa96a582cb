#include "grm/tables/tables.h"

#include <strings.h>

const char *const event_kind_names[EVENT_KIND_COUNT] = {
    "begin", "end", "send", "post", "receive", "cancel", "counter", "mark", "lost", "stall",
};

const char *const process_status_names[PROCESS_UNKNOWN + 1] = {"running", "exited", "died",
                                                               "unknown"};

#define TYPE_TEXT VALUE_TEXT
#define TYPE_INTEGER VALUE_INTEGER
#define TYPE_BIGINT VALUE_INTEGER
#define TYPE_DOUBLE VALUE_REAL
#define COLUMN(table, title, type, ...) \
    {#title, TYPE_##type, .sql_type = SQL_##type __VA_OPT__(, .key = true)},
#define COLUMNS(name) static struct column name##_columns[] = {COLUMNS_##name(COLUMN, name)};
ALL_TABLES(COLUMNS)

#define TABLE(name) {#name, "grm." #name, {name##_columns, name##_COLUMNS, 0}},
static const struct table tables[] = {ALL_TABLES(TABLE)};

const struct table *grm_table(enum grm_table which)
{
    return &tables[which];
}

int grm_table_named(const char *name)
{
    for (int i = 0; i < TABLE_COUNT; i++)
        if (!strcasecmp(name, tables[i].full_name) || !strcasecmp(name, tables[i].name))
            return i;
    return -1;
}
