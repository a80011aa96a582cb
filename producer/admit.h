/* What a producer does to a publisher's frame before it stores it. */
#pragma once

#include "common/table/condition.h"

/* What the server adds to a batch of rows. */
struct stamp {
    int64_t timestamp, latest_retention; /* in microseconds */
    const char *server, *client;
};

/* Returns the frame with the table's columns under their stored names, and its metadata. A column
 * that the frame lacks gets the value that `predicate` demands of it, if any. */
struct frame *admit_stamp(const struct table *table, const struct condition *predicate,
                          const struct frame *frame, struct frame_label label, struct stamp stamp,
                          struct error *err);

/* Checks that a stamped frame's values suit their columns, decoding only what it must. */
int admit_check(const struct table *table, struct frame *frame, struct error *err);
