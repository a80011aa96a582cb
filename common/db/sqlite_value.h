/* Our values as SQLite's, and back. */
#pragma once

#include "common/table/value.h"

#include <sqlite3.h>

/* False for what is no value of ours: a blob, or text with a zero byte. Text is borrowed. */
static inline bool value_from_sqlite(sqlite3_value *from, struct value *value)
{
    switch (sqlite3_value_type(from)) {
    case SQLITE_INTEGER:
        *value = value_integer(sqlite3_value_int64(from));
        return true;
    case SQLITE_FLOAT:
        *value = value_real(sqlite3_value_double(from));
        return true;
    case SQLITE_TEXT:
        *value = value_text((const char *)sqlite3_value_text(from));
        return value->text && strlen(value->text) == (size_t)sqlite3_value_bytes(from);
    default:
        *value = value_null();
        return sqlite3_value_type(from) == SQLITE_NULL;
    }
}

/* A timestamp is text to SQLite, with a collation by which all its spellings are equal. */
#define TIMESTAMP_COLLATION "timestamp"

static inline void value_to_sqlite(sqlite3_context *to, struct value value)
{
    char scratch[VALUE_SPELLING_SIZE];

    if (value.type == VALUE_INTEGER)
        sqlite3_result_int64(to, value.integer);
    else if (value.type == VALUE_REAL)
        sqlite3_result_double(to, value.real);
    else if (value.type != VALUE_NULL)
        sqlite3_result_text(to, value_spell(value, scratch), -1, SQLITE_TRANSIENT);
}
