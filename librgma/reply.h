/* What a server answered. */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"

#include <stdint.h>

struct reply {
    struct buffer body;
    bool has_frames, ended;
    struct buffer warning;
    struct xml *document;
    ARRAY(const char *) cells; /* of an XML reply; NULL for NULL */
    int64_t interval;        /* the termination interval that came with a new resource's id; or 0 */
    int64_t asked, answered; /* monotonic */
    size_t completed;        /* after an error: how many inserts succeeded */
};

/* Reads the body as R-GMA's XML. An error reply is a failure. */
int reply_parse(struct reply *reply, struct error *err);
void reply_clear(struct reply *reply);
void reply_free(struct reply *reply);

/* The number of rows, if they have so many cells and only the `nullable` one is ever NULL; or -1.
 */
int reply_rows(const struct reply *reply, size_t width, size_t nullable, struct error *err);
/* The reply's one value, which must not be negative; or -1. */
int reply_as_number(const struct reply *reply, struct error *err);

static inline bool reply_is_true(const char *cell)
{
    return cell && (*cell | 0x20) == 't';
}
