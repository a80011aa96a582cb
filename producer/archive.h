/* Named stores, which keep their rows in the server's database. An archive is one table of one
 * such store: its frames, and a checkpoint of its newest row for each key, since those may outlast
 * the history. Any thread may call these. */
#pragma once

#include "common/base/caller.h"
#include "common/db/database.h"
#include "common/table/latest.h"

/* A small value, to be copied. */
struct archive {
    struct database *database; /* NULL for none */
    int64_t id;
    bool keeps_latest;
    int64_t since;           /* the timestamp of its making */
    struct journal *journal; /* NULL unless the database is PostgreSQL */
};

/* Finds or creates the owner's store of this name. One that ever kept latest rows goes on so. It
 * fails while another `server` that shares the database has the store, and is alive. */
int named_store_open(struct database *database, const char *server, const char *owner,
                     const char *name, bool latest, struct archive *store, struct error *err);
/* Returns the store's id, 0 if there is none, or -1. */
int64_t named_store_find(struct database *database, const char *owner, const char *name,
                         struct error *err);
/* Whether that store has rows of the table, or once had; or -1. */
int named_store_holds(struct database *database, const char *owner, const char *name,
                      int64_t table_id, struct error *err);
/* Sets what the owner's ration holds of named stores, which between counts only grows. */
int named_stores_count(struct database *database, const struct caller *owner, struct error *err);
int named_store_drop(struct database *database, int64_t id, struct error *err);
/* Removes a table's rows from every store. */
int named_stores_drop_table(struct database *database, int64_t table_id, struct error *err);
/* The visitor's cells are the name, and whether it keeps latest rows. */
int named_store_list(struct database *database, const char *owner, database_visitor *visit,
                     void *context, struct error *err);

/* Finds or creates the archive of a table in `store`. */
int archive_open(struct archive store, int64_t table_id, struct archive *archive,
                 struct error *err);

struct archived_frame {
    int64_t serial;  /* rises from frame to frame of the archive, and is never used again */
    int64_t arrival; /* in nanoseconds since the epoch */
    int64_t newest;  /* RgmaTimestamp */
    size_t rows;
    struct frame *frame; /* only for adding it */
};

enum { MAX_ADDED_FRAMES = 16 };

/* Adds all or none. A frame that was added before is not added again, and gets the serial that it
 * had then. `table` is as it is defined now, and `is_new` unless the last call had the same. */
int archive_add(struct archive archive, const struct table *table, bool is_new,
                struct archived_frame *frames, size_t count, struct error *err);
/* The failure is permanent if the frame is no longer there. */
struct frame *archive_fetch(struct archive archive, int64_t serial, struct error *err);

typedef int archive_visitor(void *context, struct archived_frame about, struct error *err);
int archive_list(struct archive archive, archive_visitor *visit, void *context, struct error *err);

int archive_read_latest(struct archive archive, struct latest *latest, struct error *err);
/* Saves `latest`, if it has a table, and drops the frames before `first_kept`. */
int archive_checkpoint(struct archive archive, const struct latest *latest, int64_t first_kept,
                       struct error *err);
