/* What a producer does to a publisher's frame before it stores it. */
#pragma once

#include "registry/registry.h"

/* Checks the rows against the table and the producer's predicate, decoding only what it must. */
int admit_check(const struct registration *declared, struct frame *frame, struct error *err);

/* Returns the frame with the table's columns in their order, and the metadata filled in. */
struct frame *admit_stamp(const struct table *table, const struct frame *frame,
                          const struct value metadata[METADATA_COUNT], struct error *err);
