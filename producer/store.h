/* The rows of one table at one producer: a log of frames, and the newest row for each key.
 *
 * A frame stays for the history retention period, and after that until every reader has passed
 * it. Only when the server's quota is reached does a slow continuous reader lose such frames,
 * and it is told. Any thread may call these; use each reader from one thread at a time.
 * Times are monotonic. */
#pragma once

#include "common/base/list.h"
#include "common/table/table.h"
#include "producer/inbox.h"
#include "producer/storage.h"

struct store;
struct store_entry;

struct store *store_create(struct storage *storage, const struct table *table, int64_t retention,
                           bool keeps_latest, struct error *err);
/* No more rows will come. The store lasts until its readers have closed. */
void store_end(struct store *store);

/* Shares `frame`, which must be stamped. */
int store_append(struct store *store, struct frame *frame, struct error *err);
/* Drops what has expired. Returns whether any row is left. */
bool store_purge(struct store *store, int64_t now);
int store_latest(struct store *store, frame_list *out, struct error *err);

struct store_reader {
    struct inbox *inbox; /* set before opening; NULL for a snapshot */
    bool incomplete;     /* rows that it asks for had gone before it opened */
    size_t rows;         /* how many it could read then */
    /* The rest is the store's. */
    struct store *store;
    struct store_entry *next, *last;
    size_t missed_rows;
    struct list link;
};

/* The reader starts at the first frame that arrived no earlier than `since`. A continuous reader
 * is posted to its inbox whenever there is news. A snapshot sees no later frames. */
void store_open_reader(struct store *store, struct store_reader *reader, int64_t since);
void store_close_reader(struct store_reader *reader);

/* For a continuous reader that its inbox gave. Adds the rows that it lost to *missed_rows. Returns
 * 1 with a frame (or NULL, if they were all lost), 0 once the store has ended, or -1. */
int store_read(struct store_reader *reader, struct frame **frame, size_t *missed_rows,
               struct error *err);
/* For a snapshot. Start with *position NULL. Returns 1 with a frame, 0 at the end, or -1. */
int store_read_snapshot(const struct store_reader *reader, struct store_entry **position,
                        struct frame **frame, struct error *err);
