/* Random statements that group and rank, and the rows for them. */
#pragma once

#include "common/table/value.h"

#define REDUCED_COLUMNS \
    "(id BIGINT, k INTEGER, n BIGINT, big BIGINT, r DOUBLE, wild DOUBLE, s TEXT, u TEXT, t TIMESTAMP)"
enum { REDUCED_COLUMN_COUNT = 9 };

/* `style` decides how the rows of one frame go together. Text lasts until the next call. */
void random_reduced_row(int64_t id, uint64_t style, struct value *row);
/* It reads the tables a and b. SQLite's answer to it is not left to chance, and neither is the
 * order of that if *is_ordered. */
const char *random_reduction(bool *is_ordered);
