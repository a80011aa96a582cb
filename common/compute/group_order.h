/* Sorts groups by their keys, as SQLite's GROUP BY leaves them. */
#pragma once

#include "common/compute/groups.h"

/* Gives all their numbers, which the caller frees; or NULL if memory ran out. */
uint32_t *groups_in_order(const struct groups *groups);
