/* Results as text, so that two ways of getting them can be compared: "1,a,NULL;2,b,0.5;". */
#pragma once

#include "common/table/source.h"

#include <sqlite3.h>

typedef ARRAY(char *) row_list;

void rows_add(row_list *rows, const struct value *values, size_t count);
/* Empties the list. The text lasts until the second call after this. */
const char *rows_join(row_list *rows, bool sorted);

const char *rows_from_catalog(struct catalog *catalog, const char *sql, bool sorted);
const char *rows_from_sqlite(sqlite3 *db, const char *sql, bool sorted);
const char *rows_explained(struct catalog *catalog, const char *sql);
/* Both must give the same names and rows, or fail with the same message. */
void rows_compare(sqlite3 *judge, struct catalog *catalog, const char *sql, bool sorted);
