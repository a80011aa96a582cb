/* Turns a batch of INSERT statements into stored frames. */
#pragma once

#include "producer/publication.h"

/* Stores the statements up to the first that fails, each wholly or not at all, and counts them. */
int statements_insert(struct publishing *publishing, const struct caller *caller,
                      struct statements statements, size_t *stored, struct error *err);
