/* How much of a timestamp SQLite's functions look at. */
#pragma once

#include "common/sql/span.h"

/* The microseconds of the day, hour, minute or second that alone decides the result, if `call`
 * starts a call of that kind and `operand` is its timestamp. Otherwise 0. */
int64_t sql_time_unit(struct token call, struct span operand);
