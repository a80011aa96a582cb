#include "producer/archive.h"

#include "common/base/number.h"
#include "common/table/seen.h"
#include "common/table/timestamp.h"
#include "producer/journal.h"
#include "producer/storage.h"
#include "producer/typed_table.h"

enum { MAX_STORES = 10000 };

static int take_store(void *context, const struct cell *row, struct error *)
{
    struct archive *store = context;

    store->id = row[0].value.integer;
    store->keeps_latest = row[1].value.integer;
    return 0;
}

int named_store_open(struct database *database, const char *server, const char *owner,
                     const char *name, bool latest, struct archive *store, struct error *err)
{
    int64_t others = 0;

    store->database = database;
    if (database_query(
            database, "SELECT count(*) FROM store WHERE owner = ? AND lower(name) <> lower(?)",
            CELLS(TEXT_CELL(owner), TEXT_CELL(name)), database_take_integer, &others, err) < 0)
        return -1;
    if (others >= MAX_STORES)
        return error_set(err, "a user has at most %d named stores", MAX_STORES);

    int count = database_query(
        database,
        "INSERT INTO store (owner, name, keeps_latest, server) VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (owner, lower(name)) DO UPDATE SET keeps_latest = store.keeps_latest | ?3, server = ?4 "
        "WHERE store.server = ?4 OR store.server NOT IN (SELECT url FROM server WHERE absence = 0) "
        "RETURNING id, keeps_latest",
        CELLS(TEXT_CELL(owner), TEXT_CELL(name), INTEGER_CELL(latest), TEXT_CELL(server)),
        take_store, store, err);
    return count
               ? MIN(count, 0)
               : error_set(err, "the store %s belongs to another server, for as long as that runs",
                           name);
}

int64_t named_store_find(struct database *database, const char *owner, const char *name,
                         struct error *err)
{
    int64_t id = 0;

    return database_query(
               database, "SELECT id FROM store WHERE owner = ? AND lower(name) = lower(?)",
               CELLS(TEXT_CELL(owner), TEXT_CELL(name)), database_take_integer, &id, err) < 0
               ? -1
               : id;
}

int named_store_holds(struct database *database, const char *owner, const char *name,
                      int64_t table_id, struct error *err)
{
    return database_run(database,
                        "SELECT 1 FROM archive JOIN store ON store.id = archive.store "
                        "WHERE owner = ? AND lower(name) = lower(?) AND table_id = ?",
                        CELLS(TEXT_CELL(owner), TEXT_CELL(name), INTEGER_CELL(table_id)), err);
}

int named_stores_count(struct database *database, const struct caller *owner, struct error *err)
{
    struct ration *ration = owner->ration;
    int64_t size = 0;

    if (database_query(database,
                       "SELECT CAST(coalesce(sum(length(bytes) + ?), 0) AS BIGINT) FROM store "
                       "JOIN archive ON archive.store = store.id "
                       "JOIN frame ON frame.archive = archive.id WHERE owner = ?",
                       CELLS(INTEGER_CELL(storage_cost(0)), TEXT_CELL(owner->subject)),
                       database_take_integer, &size, err) < 0)
        return -1;
    ration_set(ration, GOOD_NAMED_STORES, (size_t)size);
    ration->has_counted_named_stores = true;
    return 0;
}

int named_store_drop(struct database *database, int64_t id, struct error *err)
{
    return database_run(database, "DELETE FROM store WHERE id = ?", CELLS(INTEGER_CELL(id)), err);
}

int named_stores_drop_table(struct database *database, int64_t table_id, struct error *err)
{
    return database_run(database, "DELETE FROM archive WHERE table_id = ?",
                        CELLS(INTEGER_CELL(table_id)), err);
}

int named_store_list(struct database *database, const char *owner, database_visitor *visit,
                     void *context, struct error *err)
{
    return database_query(
        database, "SELECT name, keeps_latest FROM store WHERE owner = ? ORDER BY lower(name)",
        CELLS(TEXT_CELL(owner)), visit, context, err);
}

static int take_archive(void *context, const struct cell *row, struct error *)
{
    struct archive *archive = context;

    archive->id = row[0].value.integer;
    archive->since = row[1].value.integer;
    return 0;
}

int archive_open(struct archive store, int64_t table_id, struct archive *archive, struct error *err)
{
    *archive = store;
    return database_query(
               store.database,
               "INSERT INTO archive (store, table_id, since) VALUES (?, ?, ?) "
               "ON CONFLICT (store, table_id) DO UPDATE SET since = archive.since RETURNING id, since",
               CELLS(INTEGER_CELL(store.id), INTEGER_CELL(table_id), INTEGER_CELL(timestamp_now())),
               take_archive, archive, err) < 0
               ? -1
               : 0;
}

/* A frame is known by the identity of its first row. */
static struct cell identity(const struct frame *frame, const char *column_name, uint64_t labelled)
{
    const struct frame_column *column = frame_find_column(frame, column_name);

    if (frame->label.origin)
        return (struct cell)INTEGER_CELL(labelled);
    return frame_column_has_values(column) ? (struct cell)INTEGER_CELL(column->min)
                                           : (struct cell){0};
}

/* Returns 1, 0 if it was there already, or -1. */
static int add_frame(struct archive archive, struct archived_frame *about, struct error *err)
{
    struct frame *frame = about->frame;
    const struct cell cells[] = {INTEGER_CELL(archive.id),
                                 identity(frame, ORIGIN_COLUMN, frame->label.origin),
                                 identity(frame, SEQUENCE_COLUMN, frame->label.sequence),
                                 INTEGER_CELL(about->serial),
                                 INTEGER_CELL(about->arrival),
                                 INTEGER_CELL(about->newest),
                                 INTEGER_CELL(about->rows),
                                 FRAME_CELL(frame)};
    int added = database_run(
        archive.database,
        "INSERT INTO frame (archive, origin, sequence, serial, arrival, newest, row_count, bytes) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (archive, origin, sequence) DO NOTHING RETURNING 1",
        cells, err);

    if (added == 0 &&
        database_query(archive.database,
                       "SELECT serial FROM frame WHERE archive = ? AND origin = ? AND sequence = ?",
                       cells, database_take_integer, &about->serial, err) < 0)
        return -1;
    return added;
}

int archive_add(struct archive archive, const struct table *table, bool is_new,
                struct archived_frame *frames, size_t count, struct error *err)
{
    bool is_typed = database_is_postgres(archive.database);
    bool failed = database_begin(archive.database, err) < 0 ||
                  (is_new && is_typed && typed_table_prepare(archive, table, err) < 0);
    struct archived_frame added[MAX_ADDED_FRAMES];
    size_t added_count = 0;

    for (size_t i = 0; !failed && i < count; i++) {
        int status = add_frame(archive, &frames[i], err);

        failed = status < 0;
        if (status > 0)
            added[added_count++] = frames[i];
    }
    failed = failed || (is_typed && added_count &&
                        typed_table_add(archive, table, added, added_count, err) < 0);
    return database_end(archive.database, -failed, err);
}

/* A frame leaves the journal only once it is in the database, so that is asked second. */
struct frame *archive_fetch(struct archive archive, int64_t serial, struct error *err)
{
    struct frame *frame = archive.journal ? journal_fetch(archive, serial) : NULL;

    if (!frame &&
        database_query(archive.database, "SELECT bytes FROM frame WHERE archive = ? AND serial = ?",
                       CELLS(INTEGER_CELL(archive.id), INTEGER_CELL(serial)), database_take_frame,
                       &frame, err) == 0)
        error_set(err, "their named store has let them go");
    return frame;
}

struct listing {
    archive_visitor *visit;
    void *context;
};

static int list_frame(void *context, const struct cell *row, struct error *err)
{
    const struct listing *listing = context;

    return listing->visit(listing->context,
                          (struct archived_frame){row[0].value.integer, row[1].value.integer,
                                                  row[2].value.integer,
                                                  .rows = (size_t)row[3].value.integer},
                          err);
}

int archive_list(struct archive archive, archive_visitor *visit, void *context, struct error *err)
{
    return journal_drain(archive.journal, err) < 0 ||
                   database_query(
                       archive.database,
                       "SELECT serial, arrival, newest, row_count FROM frame WHERE archive = ? "
                       "ORDER BY serial",
                       CELLS(INTEGER_CELL(archive.id)), list_frame,
                       &(struct listing){visit, context}, err) < 0
               ? -1
               : 0;
}

static int add_to_latest(void *latest, const struct cell *row, struct error *err)
{
    struct frame *frame = frame_parse(row[0].bytes, row[0].size, err);
    int status = frame ? latest_add(latest, frame, err) : -1;

    frame_release(frame);
    ((struct latest *)latest)->is_incomplete |= status < 0;
    return status < 0 && err->kind != ERROR_PERMANENT ? -1 : 0;
}

int archive_read_latest(struct archive archive, struct latest *latest, struct error *err)
{
    const struct cell id[] = {INTEGER_CELL(archive.id)};

    if (database_query(archive.database, "SELECT bytes FROM latest WHERE archive = ?", id,
                       add_to_latest, latest, err) < 0)
        return -1;
    return database_query(archive.database,
                          "SELECT bytes FROM frame WHERE archive = ?1 AND serial > (SELECT "
                          "checkpoint FROM archive WHERE id = ?1) ORDER BY serial",
                          id, add_to_latest, latest, err) < 0
               ? -1
               : 0;
}

static int save_latest(struct archive archive, const struct latest *latest, struct error *err)
{
    const struct cell id[] = {INTEGER_CELL(archive.id)};
    frame_list frames = {0};
    bool failed =
        latest_to_frames(latest, &frames, err) < 0 ||
        database_run(archive.database, "DELETE FROM latest WHERE archive = ?", id, err) < 0 ||
        database_run(archive.database,
                     "UPDATE archive SET checkpoint = coalesce((SELECT max(serial) FROM frame "
                     "WHERE archive = ?1), checkpoint) WHERE id = ?1",
                     id, err) < 0;

    for (size_t i = 0; !failed && i < frames.count; i++)
        failed =
            database_run(archive.database, "INSERT INTO latest VALUES (?, ?)",
                         CELLS(INTEGER_CELL(archive.id), FRAME_CELL(frames.items[i])), err) < 0;
    frame_list_free(&frames);
    return -failed;
}

int archive_checkpoint(struct archive archive, const struct latest *latest, int64_t first_kept,
                       struct error *err)
{
    bool failed =
        database_begin(archive.database, err) < 0 ||
        (latest->table && save_latest(archive, latest, err) < 0) ||
        (database_is_postgres(archive.database) &&
         database_run(archive.database, "SELECT expire_typed_rows(?, ?)",
                      CELLS(INTEGER_CELL(archive.id), INTEGER_CELL(first_kept)), err) < 0) ||
        database_run(archive.database, "DELETE FROM frame WHERE archive = ? AND serial < ?",
                     CELLS(INTEGER_CELL(archive.id), INTEGER_CELL(first_kept)), err) < 0;

    return database_end(archive.database, -failed, err);
}
