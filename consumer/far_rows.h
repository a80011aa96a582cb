/* The rows that other servers hold of one snapshot. They come once, and are kept in a nameless file
 * for any further pass. Start with it zeroed. */
#pragma once

#include "consumer/fetch.h"

struct far_rows {
    struct fetches fetches;
    bool has_file;
    int fd;
    ARRAY(int64_t) ends; /* of the frames in the file */
};

/* Gives the frame of that number. Returns 1, 0 if there are no more, or -1. */
int far_rows_get(struct far_rows *rows, size_t number, struct frame **frame,
                 struct mediator *mediator, struct error *err);
void far_rows_free(struct far_rows *rows);
