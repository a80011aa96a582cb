/* Random rows and queries for two tables, a and b, which both have these columns. */
#pragma once

#include "common/table/value.h"

#include <sqlite3.h>

#define RANDOM_COLUMNS "(id BIGINT PRIMARY KEY, i BIGINT, r DOUBLE, s TEXT)"
enum { RANDOM_COLUMN_COUNT = 4 };

/* Plain SQLite, with both tables empty: the judge of what is right. With `latest`, a row replaces
 * the one with its id. */
sqlite3 *random_sql_judge(bool latest);
/* Fills `row`, and inserts it into the judge's table. Returns that INSERT, until the next call. */
const char *random_sql_row(sqlite3 *judge, const char *table, int64_t id, struct value *row);
/* Its result does not depend on the order of the rows. It lasts until the next call. */
const char *random_sql_query(void);
