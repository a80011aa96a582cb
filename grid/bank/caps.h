/* The file of members: on each line a cap in credits, and then a subject. */
#pragma once

#include "grid/bank/accounts.h"

/* Whoever is not in it is no member any more. After a fault nothing has changed. */
int caps_read(struct accounts *accounts, const char *path, struct error *err);
/* A cap or a price, in millionths. */
bool credits_parse(const char *text, int64_t *amount);
