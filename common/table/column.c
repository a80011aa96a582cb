#include "common/table/column.h"

#include "common/base/text.h"
#include "common/table/timestamp.h"

#include <stdio.h>
#include <strings.h>

static const struct {
    const char *name;
    enum value_type type;
} types[SQL_TYPE_COUNT] = {
    [SQL_TEXT] = {"TEXT", VALUE_TEXT},        [SQL_VARCHAR] = {"VARCHAR", VALUE_TEXT},
    [SQL_CHAR] = {"CHAR", VALUE_TEXT},        [SQL_INTEGER] = {"INTEGER", VALUE_INTEGER},
    [SQL_BIGINT] = {"BIGINT", VALUE_INTEGER}, [SQL_REAL] = {"REAL", VALUE_REAL},
    [SQL_DOUBLE] = {"DOUBLE", VALUE_REAL},    [SQL_DATE] = {"DATE", VALUE_TEXT},
    [SQL_TIME] = {"TIME", VALUE_TEXT},        [SQL_TIMESTAMP] = {"TIMESTAMP", VALUE_TIMESTAMP},
};

const char *sql_type_name(enum sql_type type)
{
    return types[type].name;
}

const char *column_spell_type(const struct column *column, char out[COLUMN_TYPE_SIZE])
{
    snprintf(out, COLUMN_TYPE_SIZE, column->max_length ? "%s(%d)" : "%s",
             sql_type_name(column->sql_type), column->max_length);
    return out;
}

bool column_set_type(struct column *column, const char *name)
{
    name = !strcasecmp(name, "INT") ? "INTEGER" : !strcasecmp(name, "FLOAT") ? "DOUBLE" : name;
    for (enum sql_type type = 0; type < SQL_TYPE_COUNT; type++) {
        if (!strcasecmp(types[type].name, name)) {
            column->sql_type = type;
            column->type = types[type].type;
            return true;
        }
    }
    return false;
}

struct column column_computed(const char *name, enum value_type type)
{
    static const char *const names[] = {"BIGINT", "BIGINT", "DOUBLE", "TEXT", "TIMESTAMP"};
    struct column column = {.is_computed = true};

    snprintf(column.name, sizeof column.name, "%s", name);
    column_set_type(&column, names[type]);
    return column;
}

/* A fraction is cut off. */
static bool convert_integer(const struct column *column, struct value *value)
{
    if (value->type == VALUE_REAL && value->real > -0x1p63 && value->real < 0x1p63)
        *value = value_integer((int64_t)value->real);
    return value->type == VALUE_INTEGER &&
           (column->sql_type == SQL_BIGINT || value->integer == (int32_t)value->integer);
}

static bool convert_text(const struct column *column, struct value *value, char *scratch)
{
    bool is_date = column->sql_type == SQL_DATE;

    if (!is_date && column->sql_type != SQL_TIME)
        return !column->max_length || strlen(value->text) <= (size_t)column->max_length ||
               text_length(value->text) <= (size_t)column->max_length;
    if (!(is_date ? date_normalise : time_normalise)(value->text, scratch))
        return false;
    value->text = scratch;
    return true;
}

static bool convert(const struct column *column, struct value *value, char *scratch)
{
    int64_t microseconds;

    if (column->type == VALUE_INTEGER)
        return convert_integer(column, value);
    if (column->type == VALUE_TEXT)
        return value->type == VALUE_TEXT && convert_text(column, value, scratch);
    if (column->type == VALUE_REAL && value->type == VALUE_INTEGER)
        *value = value_real((double)value->integer);
    else if (column->type == VALUE_TIMESTAMP && value->type == VALUE_TEXT &&
             timestamp_parse(value->text, &microseconds))
        *value = value_timestamp(microseconds);
    return value->type == column->type &&
           (column->type != VALUE_TIMESTAMP || timestamp_in_range(value->integer));
}

int column_convert(const struct column *column, struct value *value,
                   char scratch[VALUE_SPELLING_SIZE], struct error *err)
{
    struct value given = *value;

    if (!given.type)
        return column->not_null ? error_set(err, "column %s may not be NULL", column->name) : 0;
    if (convert(column, value, scratch))
        return 0;

    const char *quote = given.type == VALUE_TEXT ? "'" : "", *spelt = value_spell(given, scratch);
    if (given.type == VALUE_TEXT && column->max_length)
        return error_set(err, "column %s holds at most %d characters, and '%.60s' has %zu",
                         column->name, column->max_length, spelt, text_length(spelt));
    return error_set(err, "column %s is of type %s, and cannot hold %s%.60s%s", column->name,
                     sql_type_name(column->sql_type), quote, spelt, quote);
}
