/* The processes that may hold a space's tuples: those that run it, or one that it is nested in. */
#pragma once

#include "grid/link/member.h"
#include "grid/wire/fields.h"

/* Appends three integer fields for each: its part, its address, and the length of its own name.
 * Those with the longest name come first. A NULL `owner` is the member. */
int parts_locate(const struct member *member, const char *owner, const char *name,
                 struct buffer *parts, struct error *err);
