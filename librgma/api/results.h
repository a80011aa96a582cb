/* Helps to build what the public calls return. Each part is a malloc block of its own, since a
 * caller may take one for itself. */
#pragma once

#include "librgma/api/exception.h"
#include "librgma/remote.h"

/* A result under construction. After a failure the steps do nothing, so check once, at the end. */
struct making {
    struct reply reply;
    struct error err;
    bool failed;
};

/* Zeroed; NULL for a count of 0. */
void *making_array(struct making *making, size_t count, size_t size);
/* NULL for NULL. */
char *making_text(struct making *making, const char *text);
/* Sends and frees the request. Returns the number of rows in its reply, as reply_rows() does, or 0
 * after a failure. */
int making_ask(struct making *making, struct request *request, size_t width, size_t nullable);
/* Reports, and frees the reply. Returns whether all went well. */
bool making_finish(struct making *making, RGMAException **exception);

#define NO_CELL SIZE_MAX

static inline const char *making_cell(const struct making *making, size_t width, int row,
                                      size_t column)
{
    return making->reply.cells.items[(size_t)row * width + column];
}

/* An SQL type's name as the enum. It fails for one that it does not know. */
RGMAColumnType making_column_type(struct making *making, const char *name);
