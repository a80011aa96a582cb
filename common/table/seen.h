/* Which rows have gone by, by their identity, where one row may come from several stores. */
#pragma once

#include "common/base/map.h"
#include "common/table/batch.h"

/* A frame that holds only some of a publisher's rows has their identities in these columns. */
#define ORIGIN_COLUMN "RgmaOrigin"
#define SEQUENCE_COLUMN "RgmaSequence"

/* Start with it zeroed. */
struct seen {
    struct map pages;
    size_t max_rows; /* about how many to remember; 0 for all */
    struct batch identities;
};

/* Notes the chosen rows of `frame`, and clears `chosen` for those that were noted before. */
int seen_choose_new(struct seen *seen, struct frame *frame, uint8_t *chosen, struct error *err);
void seen_free(struct seen *seen);
