/* The newest row for each key of a table. Use it from one thread at a time. */
#pragma once

#include "common/base/map.h"
#include "common/table/condition.h"

/* Start with it zeroed but for `table`, which it borrows. */
struct latest {
    const struct table *table;
    struct map rows;
    bool is_incomplete;   /* some rows could not be added, or read back */
    size_t size;          /* about what the rows take */
    int64_t first_expiry; /* no row has an earlier RgmaLRT; 0 if that is not known */
};

/* The records of `rows`. */
struct latest_row {
    struct value *values; /* one for each column of the table */
};

/* A row replaces the one with its key unless its RgmaTimestamp is older. Where the table has no
 * metadata, the later arrival wins. */
int latest_add(struct latest *latest, struct frame *frame, struct error *err);
/* The same in two steps, of which the second fails only for a lack of memory. */
int latest_decode(const struct latest *latest, struct frame *frame, struct batch *batch,
                  struct error *err);
int latest_add_batch(struct latest *latest, const struct batch *batch, struct error *err);
/* The most that adding a decoded batch can add to the size. It stops counting beyond `enough`. */
size_t latest_growth(const struct batch *batch, size_t enough);
/* Gives the rows the columns of another version of the table, or else changes nothing. */
int latest_change_table(struct latest *latest, const struct table *table, struct error *err);
/* Forgets the rows whose RgmaLRT is before this timestamp. */
void latest_forget(struct latest *latest, int64_t now);
int latest_to_frames(const struct latest *latest, frame_list *out, struct error *err);
/* The same, but it may leave out rows that fail `where`, which is on `view`: some of the table's
 * columns, in any version. A condition that gives the whole key takes one look. */
int latest_find(const struct latest *latest, const struct table *view,
                const struct condition *where, frame_list *out, struct error *err);
void latest_free(struct latest *latest);
