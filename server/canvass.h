/* Puts one question to the other servers that have producers of a table, all at once. */
#pragma once

#include "librgma/request.h"
#include "server/reply.h"

/* Appends the rows of their replies, each of `width` cells. One that does not answer is named in
 * the tuples' warning. Frees the request. */
int canvass(struct federation *federation, const struct relation *relation, struct request request,
            size_t width, struct tuples *tuples, struct error *err);
