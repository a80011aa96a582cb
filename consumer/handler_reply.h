/* Reads what an on-demand producer's handler sends. */
#pragma once

#include "common/table/scan.h"

#define HANDLER_CHUNK_END "</edg:XMLResponse>"

struct handler_chunk {
    struct frame *rows; /* under the table's stored names; NULL if there is none */
    bool last;
    struct error warning; /* has an empty message if there is none */
};

/* Reads one document, whose columns must be those that `scan` selects. A chunk that does not suit
 * the query gives only a warning; one that is not XML is a failure. */
int handler_reply_parse(const char *bytes, size_t size, const struct scan *scan,
                        struct handler_chunk *chunk, struct error *err);
