/* Takes rows out of stored frames, and leaves the rest as they were: with all their columns, and
 * with their identity. Use a sieve from one thread at a time. */
#pragma once

#include "common/table/scan.h"
#include "common/table/seen.h"

/* Start with it zeroed but for the first three, which it borrows. The last two may be NULL. */
struct sieve {
    const struct table *table;
    const struct condition *where;
    struct seen *seen; /* then each row passes only once */
    struct batch batch;
    ARRAY(uint8_t) chosen;
};

/* Gives the rows that pass, which the caller releases. Returns 1, 0 if none does, or -1. */
int sieve_frame(struct sieve *sieve, struct frame *frame, struct frame **passed, struct error *err);
void sieve_free(struct sieve *sieve);

/* A frame of the rows that have a 1 in `chosen`. */
struct frame *frame_select(struct frame *frame, const uint8_t *chosen, struct error *err);
