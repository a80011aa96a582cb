/* A confined task's way to a space. The submitter makes the connection, with its own rights, and
 * only to the space that it has named. */
#pragma once

#include "grid/link/member.h"

/* It must last as long as the process. */
struct errand_terms {
    const struct member *member;
    const char *space; /* NULL for none */
    const char *owner; /* NULL for the member */
};

/* Returns a socket, which a thread serves until it is closed. */
int errand_start(const struct errand_terms *terms, struct error *err);
