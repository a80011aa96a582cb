/* The definition of a column, and which values suit it. */
#pragma once

#include "common/table/value.h"

#define TABLE_MAX_NAME 128

enum sql_type {
    SQL_TEXT,
    SQL_VARCHAR,
    SQL_CHAR,
    SQL_INTEGER, /* of 32 bits */
    SQL_BIGINT,
    SQL_REAL, /* kept with the precision of a DOUBLE */
    SQL_DOUBLE,
    SQL_DATE, /* kept as text, like TIME */
    SQL_TIME,
    SQL_TIMESTAMP,
    SQL_TYPE_COUNT,
};

struct column {
    char name[TABLE_MAX_NAME + 1];
    enum value_type type; /* follows from `sql_type` */
    enum sql_type sql_type;
    int max_length; /* of text, in characters; 0 for any */
    bool not_null, key;
    bool metadata;    /* left out of `*` */
    bool is_computed; /* it holds an expression's values, and so has no declared type to report */
    /* Its name in stored frames, if that is not `name`. A column that was added after one was
     * dropped must not find the other's values. */
    char alias[16];
};

static inline const char *column_stored_name(const struct column *column)
{
    return *column->alias ? column->alias : column->name;
}

struct column column_computed(const char *name, enum value_type type);

const char *sql_type_name(enum sql_type type);
#define COLUMN_TYPE_SIZE 32
/* As in CREATE TABLE, with its size. */
const char *column_spell_type(const struct column *column, char out[COLUMN_TYPE_SIZE]);
/* Gives the column the type of that name, in any letter case. False if there is none. */
bool column_set_type(struct column *column, const char *name);

/* A quick test for the usual values. If it fails, column_convert() decides. */
static inline bool column_plainly_holds(const struct column *column, struct value value)
{
    if (value.type != column->type)
        return false;
    return value.type == VALUE_INTEGER
               ? column->sql_type == SQL_BIGINT || value.integer == (int32_t)value.integer
               : value.type == VALUE_REAL || (column->sql_type <= SQL_CHAR && !column->max_length);
}

/* Turns a literal into the value that the column would hold, or says why it cannot. New text is
 * put in `scratch`. */
int column_convert(const struct column *column, struct value *value,
                   char scratch[VALUE_SPELLING_SIZE], struct error *err);
