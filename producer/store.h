/* The rows of one table at one producer: a log of frames, and the newest row for each key.
 *
 * A frame stays for the history retention period, and after that until every reader has passed
 * it. Only when its owner's quota is reached does a slow reader lose such frames, and it is
 * told. Any thread may call these; use each reader from one thread at a time.
 * Times are monotonic, unless they are called timestamps. */
#pragma once

#include "common/base/list.h"
#include "producer/archive.h"
#include "producer/inbox.h"
#include "producer/storage.h"
#include "schema/relation.h"

struct store;
struct store_entry;

struct store_settings {
    struct storage *storage;
    struct caller *owner;
    int64_t retention;
    bool keeps_latest;
    bool holds_copies; /* whose originals can wait at their producers while the archive is away */
    struct archive archive; /* with one, frames are kept there instead of in the storage */
};

/* Starts with the rows of the archive, if it has one. */
struct store *store_create(struct store_settings settings, const struct relation *relation,
                           struct error *err);
/* No more rows will come. The store lasts until its readers have closed. */
void store_end(struct store *store);

/* Keeps all of the frames, which must be stamped and at most MAX_ADDED_FRAMES, or none. `relation`
 * is the table as it is defined now. */
int store_append(struct store *store, const struct relation *relation, struct frame *const *frames,
                 size_t count, struct error *err);
/* Rows that belong here never came. Queries that reach back to now will be told. */
void store_note_gap(struct store *store);
/* Drops what has expired. Returns whether any row is left. */
bool store_purge(struct store *store, int64_t now);
/* Drops the rows of ended stores whose owners need the room. */
void stores_purge_ended(struct storage *storage);
/* As latest_find(), but it returns 1 if rows may be missing. */
int store_latest(struct store *store, const struct table *view, const struct condition *where,
                 frame_list *out, struct error *err);
/* The label that would follow the last frame's; zero if there is none. */
struct frame_label store_next_label(struct store *store);
/* For a secondary producer that opens a named store again. */
struct store_resumption {
    int64_t since; /* the timestamp from which it may lack rows */
    int64_t pause; /* since the last frame came; negative if none has */
};

struct store_resumption store_resumption(struct store *store);
/* The same for every store of one archive, and 0 without one. */
int64_t store_archive_id(const struct store *store);

struct store_activity {
    size_t rows;            /* in the history */
    double rows_per_second; /* over about the last ten seconds */
};

struct store_activity store_activity(struct store *store);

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

/* The reader starts at the first frame that has a row with this timestamp or a later one. A
 * continuous reader is posted to its inbox whenever there is news. A snapshot sees no later frames.
 */
void store_open_reader(struct store *store, struct store_reader *reader, int64_t timestamp);
void store_close_reader(struct store_reader *reader);

struct store_news {
    struct frame *frame; /* for the caller to release; NULL if there are only missed rows */
    int64_t time;        /* when it arrived */
    int64_t serial;      /* rises from frame to frame of an archive */
    size_t missed_rows;
};

/* For a continuous reader that its inbox gave. Returns 1, 0 once the store has ended, or -1. */
int store_read(struct store_reader *reader, struct store_news *news, struct error *err);

/* Start with it zeroed but for the first two, which it borrows. Free the batch afterwards. */
struct store_pass {
    const struct table *table;
    const struct condition *where; /* frames with no row that meets it may be left out; or NULL */
    struct store_entry *position;
    struct batch batch;
};

/* For a snapshot. Returns 1 with a frame, or -1; or 0 at the end, when the pass can take another.
 */
int store_read_snapshot(const struct store_reader *reader, struct store_pass *pass,
                        struct frame **frame, struct error *err);
