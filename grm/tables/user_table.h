/* A program's own tables. A server's tables are fixed, so their rows all travel in UserEvent: each
 * with its table's definition, and each value in the column for its position and its type. */
#pragma once

#include "grm/tables/tables.h"

enum { USER_DEFINITION_SIZE = 17 * (TABLE_MAX_NAME + 16) };

/* Every such table starts with the columns of UserEvent that come before this one. */
#define USER_COMMON_COLUMNS UserEvent_Definition

static inline size_t user_table_slot(size_t position, enum value_type type)
{
    return UserEvent_Integer1 + 3 * position + (type - VALUE_INTEGER);
}

/* Turns "Step(iteration, residual)" into "Step(iteration BIGINT, residual DOUBLE)". */
int user_table_define(const char *given, const enum value_type *types, size_t count,
                      char definition[USER_DEFINITION_SIZE], struct error *err);
/* Reads the latter into a zeroed table, which has only those columns. Free it after a failure too.
 */
int user_table_parse(const char *definition, struct table *table, struct error *err);
