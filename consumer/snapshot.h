/* One table as all its producers held it at one moment, for a history or a latest query. */
#pragma once

#include "consumer/far_rows.h"
#include "producer/store.h"

struct snapshot {
    struct frame_source rows; /* a history snapshot reads through `readers` instead */
    struct mediator *mediator;
    struct access access;
    struct condition *where; /* by which history is skipped; may be NULL */
    ARRAY(struct store_reader *) readers;
    struct far_rows far;
    size_t producers; /* at this server */
    /* While latest rows are taken: a condition that may give their key, and what it is on. */
    const struct condition *on_key;
    const struct table *key_table;
    /* Rows of one call have one timestamp, and a copy of only some rows may lack the last of them.
     * So the latest rows of the other producers here are merged last, and win a tie. */
    frame_list whole_latest;
    bool has_copies; /* a secondary producer may hold the same rows as another */
    int status;
    struct error *err;
};

/* Fills a zeroed snapshot, which the caller frees even after a failure. */
int snapshot_take(struct snapshot *snapshot, struct mediator *mediator,
                  const struct relation *relation, const struct condition *where,
                  struct error *err);
void snapshot_free(struct snapshot *snapshot);
