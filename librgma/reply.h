/* What a server answered. */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"

struct reply {
    struct buffer body;
    ARRAY(char *) cells; /* of an XML reply; NULL for NULL */
    const char *warning; /* or NULL */
    bool ended;
    size_t completed; /* after an error: how many inserts succeeded */
};

/* Reads the body as R-GMA's XML. An error reply is a failure. */
int reply_parse(struct reply *reply, struct error *err);
void reply_clear(struct reply *reply);
void reply_free(struct reply *reply);
