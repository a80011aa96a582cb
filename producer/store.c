#include "producer/store.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/table/timestamp.h"
#include "common/table/zone.h"
#include "producer/journal.h"

#include <math.h>

/* A checkpoint rewrites all the latest rows, so it is not made for every expired frame. */
#define CHECKPOINT_PERIOD (60 * SECOND)
#define RATE_PERIOD (10 * SECOND)
enum { ZONE_FRAMES = 32 };

struct store_entry {
    struct store_entry *next;
    struct stored_frame stored; /* unused with an archive */
    int64_t serial;             /* in the archive */
    int64_t arrival;            /* its place among all the server's frames */
    int64_t time, newest;
    size_t rows, rows_before;
    struct frame *zone; /* of the frames from here up to `zone_end`, once that is set */
    struct store_entry *zone_end;
};

struct store {
    pthread_mutex_t lock; /* taken after the registry's and a producer's */
    struct storage *storage;
    struct caller *owner;
    struct archive archive;
    bool holds_copies;
    int64_t retention;
    struct store_entry *first, *last, *first_in_memory;
    struct store_entry *zone_start; /* of the one that is being filled; NULL for none */
    size_t size, rows, appended;
    double rate; /* as it was when the last frame came */
    int64_t rate_time;
    int64_t newest; /* the timestamp of any row that it ever had */
    int64_t gap;    /* that of the last row to go missing before its retention ended */
    const struct relation *relation; /* whose columns the latest rows have */
    struct latest latest;            /* has no table if none is kept */
    size_t latest_size;              /* as the ration has it */
    bool is_archived_so;             /* the archive has had a frame with that relation */
    int64_t last_serial, last_time;  /* of the newest frame that it ever had */
    bool needs_checkpoint;
    int64_t next_checkpoint, next_count;
    struct list readers;
    bool ended;
    struct list link; /* among the ended */
};

static void drop_first(struct store *store)
{
    struct store_entry *entry = store->first;

    if (!(store->first = entry->next))
        store->last = NULL;
    if (store->first_in_memory == entry)
        store->first_in_memory = entry->next;
    if (store->zone_start == entry)
        store->zone_start = NULL;
    frame_release(entry->zone);
    store->rows -= entry->rows;
    store->size -= storage_cost(entry->stored.size);
    if (store->archive.database) {
        store->needs_checkpoint = true;
    } else {
        ration_add(store->owner->ration, GOOD_UNNAMED_STORES,
                   -(ptrdiff_t)storage_cost(entry->stored.size));
        storage_drop(store->storage, &entry->stored);
    }
    free(entry);
}

static void count_latest(struct store *store)
{
    ration_add(store->owner->ration, GOOD_LATEST_ROWS,
               (ptrdiff_t)(store->latest.size - store->latest_size));
    store->latest_size = store->latest.size;
}

/* Unlocks the store, and frees it if nobody needs it. */
static void leave(struct store *store)
{
    bool unused = store->ended && list_empty(&store->readers);

    if (unused) {
        pthread_mutex_lock(&store->storage->ended_lock);
        list_remove(&store->link);
        pthread_mutex_unlock(&store->storage->ended_lock);
    }
    pthread_mutex_unlock(&store->lock);
    if (!unused)
        return;
    while (store->first)
        drop_first(store);
    caller_release(store->owner);
    relation_release(store->relation);
    free(store);
}

/* A continuous reader is in its inbox, or in its consumer's hands, while this holds. */
static bool has_news(const struct store_reader *reader)
{
    return reader->next || reader->missed_rows || reader->store->ended;
}

static void post(struct store_reader *reader)
{
    inbox_post(reader->inbox, reader->next ? reader->next->arrival : 0, reader);
}

/* After a failure the frames stay, and the next store to read the archive drops them. */
static void checkpoint(struct store *store, int64_t now)
{
    int64_t first_kept = store->first ? store->first->serial : INT64_MAX;

    if (store->needs_checkpoint && !journal_is_needed(store->archive.journal))
        store->needs_checkpoint =
            archive_checkpoint(store->archive, &store->latest, first_kept, &(struct error){0}) < 0;
    store->next_checkpoint = now + CHECKPOINT_PERIOD;
}

void store_end(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    checkpoint(store, 0);
    LIST_EACH (struct store_reader, reader, &store->readers, link)
        if (reader->inbox && !has_news(reader))
            post(reader);
    store->ended = true;
    latest_free(&store->latest);
    count_latest(store);
    pthread_mutex_lock(&store->storage->ended_lock);
    list_append(&store->storage->ended, &store->link);
    pthread_mutex_unlock(&store->storage->ended_lock);
    leave(store);
}

/* With `force`, readers are pushed past the first frame. A snapshot is then of no more use. */
static bool free_first_of_readers(struct store *store, bool force)
{
    LIST_EACH (struct store_reader, reader, &store->readers, link)
        if (reader->next == store->first && !force)
            return false;
    LIST_EACH (struct store_reader, reader, &store->readers, link) {
        if (reader->next == store->first) {
            reader->missed_rows += store->first->rows;
            reader->next = reader->inbox ? store->first->next : NULL;
        }
    }
    return true;
}

static enum good good_of(const struct store *store)
{
    return store->archive.database ? GOOD_NAMED_STORES : GOOD_UNNAMED_STORES;
}

static bool over_quota(const struct store *store)
{
    return !ration_allows(store->owner->ration, good_of(store), 0);
}

static void drop_old_frames(struct store *store, int64_t now, size_t size_to_keep)
{
    while (store->first) {
        bool expired = store->ended || now - store->first->time >= store->retention;

        if (!(expired || (store->size > size_to_keep && !store->archive.database)) ||
            !free_first_of_readers(store, expired && over_quota(store)))
            return;
        if (!expired)
            store->gap = MAX(store->gap, store->first->newest);
        drop_first(store);
    }
}

/* A busy store is passed by, since its lock comes first. */
void stores_purge_ended(struct storage *storage)
{
    pthread_mutex_lock(&storage->ended_lock);
    LIST_EACH (struct store, store, &storage->ended, link) {
        if (!store->archive.database && pthread_mutex_trylock(&store->lock) == 0) {
            drop_old_frames(store, 0, SIZE_MAX);
            pthread_mutex_unlock(&store->lock);
        }
    }
    pthread_mutex_unlock(&storage->ended_lock);
}

/* What has expired or been dropped shows only in a new count. */
static void recount_named_stores(struct store *store, int64_t now)
{
    if (now < store->next_count || journal_is_needed(store->archive.journal))
        return;
    checkpoint(store, now);
    named_stores_count(store->archive.database, store->owner, &(struct error){0});
    store->next_count = now + 10 * (clock_monotonic() - now);
}

static bool must_spill(const struct store *store)
{
    return store->first_in_memory && store->storage->in_memory > store->storage->limits.memory;
}

/* Other stores share the budget, so it may be exceeded again by the time that this succeeds. */
static int spill(struct store *store, struct error *err)
{
    for (; must_spill(store); store->first_in_memory = store->first_in_memory->next)
        if (storage_spill(store->storage, &store->first_in_memory->stored, store->retention, err) <
            0)
            return -1;
    return 0;
}

static int make_room(struct store *store, int64_t now, struct error *err)
{
    struct storage *storage = store->storage;

    drop_old_frames(store, now, storage->limits.history);
    if (store->archive.database && over_quota(store))
        recount_named_stores(store, now);
    if (over_quota(store))
        return ration_refuse(store->owner->ration, good_of(store), err);
    if (store->archive.database)
        return 0;
    if (spill(store, err) == 0)
        return 0;
    /* A server that may cut its history short does that rather than refuse new rows. */
    if (storage->limits.history != SIZE_MAX)
        drop_old_frames(store, now, 0);
    return must_spill(store) ? -1 : 0;
}

static double rate_at(const struct store *store, int64_t now)
{
    return store->rate * exp((double)MIN(store->rate_time - now, 0) / RATE_PERIOD);
}

struct store_activity store_activity(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    struct store_activity activity = {store->rows, rate_at(store, clock_monotonic())};
    pthread_mutex_unlock(&store->lock);
    return activity;
}

static void link_entry(struct store *store, struct store_entry *entry)
{
    entry->rows_before = store->last ? store->last->rows_before + store->last->rows : 0;
    *(store->last ? &store->last->next : &store->first) = entry;
    store->last = entry;
    store->last_serial = entry->serial;
    store->last_time = entry->time;
    store->rows += entry->rows;
    store->rate = rate_at(store, entry->time) + (double)entry->rows * SECOND / RATE_PERIOD;
    store->rate_time = entry->time;
    store->size += storage_cost(entry->stored.size);
    store->newest = MAX(store->newest, entry->newest);
    if (!store->first_in_memory)
        store->first_in_memory = entry;
    LIST_EACH (struct store_reader, reader, &store->readers, link) {
        bool waiting = !has_news(reader);

        if (reader->inbox && !reader->next)
            reader->next = entry;
        if (reader->inbox && waiting)
            post(reader);
    }
}

static int restore_entry(void *context, struct archived_frame about, struct error *err)
{
    struct store_entry *entry = malloc(sizeof *entry);

    if (!entry)
        return error_no_memory(err);
    *entry = (struct store_entry){.serial = about.serial,
                                  .time = clock_monotonic() - (clock_wall() - about.arrival),
                                  .newest = about.newest,
                                  .rows = about.rows};
    link_entry(context, entry);
    return 0;
}

static int restore(struct store *store, struct error *err)
{
    if (archive_list(store->archive, restore_entry, store, err) < 0 ||
        (store->latest.table && archive_read_latest(store->archive, &store->latest, err) < 0))
        return -1;
    count_latest(store);
    drop_old_frames(store, clock_monotonic(), SIZE_MAX);
    return 0;
}

struct store *store_create(struct store_settings settings, const struct relation *relation,
                           struct error *err)
{
    struct store *store = malloc(sizeof *store);
    bool keeps_latest =
        (settings.keeps_latest || settings.archive.keeps_latest) && table_has_key(&relation->table);

    if (!store) {
        error_no_memory(err);
        return NULL;
    }
    *store = (struct store){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .storage = settings.storage,
        .owner = caller_share(settings.owner),
        .archive = settings.archive,
        .holds_copies = settings.holds_copies,
        .retention = settings.retention,
        .newest = INT64_MIN,
        .gap = INT64_MIN,
        .relation = relation_share(relation),
        .latest.table = keeps_latest ? &relation->table : NULL,
    };
    list_init(&store->readers);
    if (!store->archive.database || restore(store, err) == 0)
        return store;
    store_end(store);
    return NULL;
}

static int follow_change(struct store *store, const struct relation *relation, struct error *err)
{
    if (relation == store->relation)
        return 0;
    if (store->latest.table && latest_change_table(&store->latest, &relation->table, err) < 0)
        return -1;
    relation_release(store->relation);
    store->relation = relation_share(relation);
    store->is_archived_so = false;
    return 0;
}

static int archive_frames(struct store *store, struct archived_frame *frames, size_t count,
                          struct error *err)
{
    struct archive archive = store->archive;
    bool has_journal = archive.journal && !store->holds_copies && count == 1;

    if (has_journal && journal_is_needed(archive.journal))
        return journal_add(archive, *frames, err);
    if (archive_add(archive, &store->relation->table, !store->is_archived_so, frames, count, err) <
        0)
        return has_journal && err->kind != ERROR_PERMANENT ? journal_add(archive, *frames, err)
                                                           : -1;
    store->is_archived_so = true;
    return 0;
}

/* What a frame needs in order to join the store, so that this cannot fail once it is archived. */
struct admission {
    struct store_entry *entry;
    struct batch batch;
};

/* A serial is a time, so that it goes on rising after all frames have expired. */
static int prepare(struct store *store, struct frame *frame, int64_t last_serial,
                   struct archived_frame *about, struct admission *admission, struct error *err)
{
    const char *timestamps = table_metadata_column(METADATA_TIMESTAMP)->name;
    int64_t now = clock_wall();

    *about = (struct archived_frame){MAX(now, last_serial + 1), now,
                                     frame_find_column(frame, timestamps)->max, frame->rows, frame};
    if (!(admission->entry = malloc(sizeof *admission->entry)))
        return error_no_memory(err);
    if (!store->latest.table)
        return 0;
    if (latest_decode(&store->latest, frame, &admission->batch, err) < 0)
        return -1;

    struct ration *ration = store->owner->ration;
    size_t growth = latest_growth(&admission->batch, ration->all->capacity[GOOD_LATEST_ROWS]);
    return ration_allows(ration, GOOD_LATEST_ROWS, growth)
               ? 0
               : ration_refuse(ration, GOOD_LATEST_ROWS, err);
}

/* The first frames have none, since most stores never get many. */
static void add_to_zone(struct store *store, struct store_entry *entry, const struct frame *frame)
{
    struct store_entry *start = store->zone_start;

    if (++store->appended % ZONE_FRAMES == 0) {
        store->zone_start = (entry->zone = zone_create(frame)) ? entry : NULL;
    } else if (start && !zone_widen(start->zone, frame)) {
        store->zone_start = NULL;
    } else if (start && store->appended % ZONE_FRAMES == ZONE_FRAMES - 1) {
        start->zone_end = entry;
    }
}

/* An archive gives an earlier serial to a frame that it has already. */
static void admit(struct store *store, struct archived_frame about, struct admission *admission)
{
    if (about.serial <= store->last_serial)
        return;
    *admission->entry = (struct store_entry){.serial = about.serial,
                                             .arrival = ++store->storage->arrivals,
                                             .time = clock_monotonic(),
                                             .newest = about.newest,
                                             .rows = about.rows};
    if (store->latest.table &&
        latest_add_batch(&store->latest, &admission->batch, &(struct error){0}) < 0)
        store->latest.is_incomplete = true;
    count_latest(store);
    ration_add(store->owner->ration, good_of(store), (ptrdiff_t)storage_cost(about.frame->size));
    if (!store->archive.database)
        admission->entry->stored = storage_keep(store->storage, about.frame);
    add_to_zone(store, admission->entry, about.frame);
    link_entry(store, admission->entry);
    admission->entry = NULL;
}

int store_append(struct store *store, const struct relation *relation, struct frame *const *frames,
                 size_t count, struct error *err)
{
    struct archived_frame about[MAX_ADDED_FRAMES];
    struct admission admissions[MAX_ADDED_FRAMES] = {0};

    pthread_mutex_lock(&store->lock);
    bool failed =
        make_room(store, clock_monotonic(), err) < 0 || follow_change(store, relation, err) < 0;

    for (size_t i = 0; !failed && i < count; i++)
        failed = prepare(store, frames[i], i ? about[i - 1].serial : store->last_serial, &about[i],
                         &admissions[i], err) < 0;
    failed = failed || (store->archive.database && archive_frames(store, about, count, err) < 0);
    for (size_t i = 0; i < count; i++) {
        if (!failed)
            admit(store, about[i], &admissions[i]);
        free(admissions[i].entry);
        batch_free(&admissions[i].batch);
    }
    pthread_mutex_unlock(&store->lock);
    return -failed;
}

void store_note_gap(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    store->gap = timestamp_now();
    pthread_mutex_unlock(&store->lock);
}

static struct frame *fetch(const struct store *store, const struct store_entry *entry,
                           struct error *err)
{
    return store->archive.database ? archive_fetch(store->archive, entry->serial, err)
                                   : storage_fetch(&entry->stored, err);
}

struct frame_label store_next_label(struct store *store)
{
    struct frame_label label = {0};

    pthread_mutex_lock(&store->lock);
    struct frame *frame = store->last ? fetch(store, store->last, &(struct error){0}) : NULL;
    pthread_mutex_unlock(&store->lock);
    if (frame)
        label =
            (struct frame_label){NULL, frame->label.origin, frame->label.sequence + frame->rows};
    frame_release(frame);
    return label;
}

struct store_resumption store_resumption(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    struct store_resumption resumption = {
        MAX(store->archive.since, timestamp_now() - store->retention / MICROSECOND),
        store->last_time ? MAX(clock_monotonic() - store->last_time, 0) : -1};
    pthread_mutex_unlock(&store->lock);
    return resumption;
}

int64_t store_archive_id(const struct store *store)
{
    return store->archive.id;
}

static void forget_expired_latest(struct store *store)
{
    if (store->latest.table)
        latest_forget(&store->latest, clock_wall() / MICROSECOND);
    count_latest(store);
}

bool store_purge(struct store *store, int64_t now)
{
    pthread_mutex_lock(&store->lock);
    drop_old_frames(store, now, store->storage->limits.history);
    forget_expired_latest(store);
    if (now >= store->next_checkpoint)
        checkpoint(store, now);
    bool has_rows = store->first || store->latest.rows.count;
    pthread_mutex_unlock(&store->lock);
    return has_rows;
}

int store_latest(struct store *store, const struct table *view, const struct condition *where,
                 frame_list *out, struct error *err)
{
    pthread_mutex_lock(&store->lock);
    int status = store->latest.table ? latest_find(&store->latest, view, where, out, err) : 0;
    bool is_incomplete = store->latest.is_incomplete;
    pthread_mutex_unlock(&store->lock);
    return status < 0 ? -1 : is_incomplete;
}

void store_open_reader(struct store *store, struct store_reader *reader, int64_t timestamp)
{
    pthread_mutex_lock(&store->lock);
    *reader = (struct store_reader){
        .inbox = reader->inbox,
        .incomplete = store->gap != INT64_MIN && store->gap >= timestamp,
        .store = store,
        .next = store->newest >= timestamp ? store->first : NULL,
        .last = store->last,
    };
    while (reader->next && reader->next->newest < timestamp)
        reader->next = reader->next->next;
    if (reader->next)
        reader->rows = store->last->rows_before + store->last->rows - reader->next->rows_before;
    list_append(&store->readers, &reader->link);
    if (reader->inbox && has_news(reader))
        post(reader);
    pthread_mutex_unlock(&store->lock);
}

void store_close_reader(struct store_reader *reader)
{
    pthread_mutex_lock(&reader->store->lock);
    list_remove(&reader->link);
    leave(reader->store);
}

int store_read(struct store_reader *reader, struct store_news *news, struct error *err)
{
    pthread_mutex_lock(&reader->store->lock);
    const struct store_entry *entry = reader->next;
    int status = entry || !reader->store->ended;

    *news = (struct store_news){.missed_rows = reader->missed_rows};
    reader->missed_rows = 0;
    if (entry && !(news->frame = fetch(reader->store, entry, err)) &&
        err->kind != ERROR_PERMANENT) {
        status = -1;
    } else if (entry) {
        news->time = entry->time;
        news->serial = entry->serial;
        news->missed_rows += news->frame ? 0 : entry->rows;
        reader->next = entry->next;
    }
    if (status && has_news(reader))
        post(reader);
    pthread_mutex_unlock(&reader->store->lock);
    return status;
}

static bool can_skip(const struct store_reader *reader, const struct store_entry *entry,
                     struct store_pass *pass)
{
    return pass->where && entry->zone_end && entry->zone_end->serial < reader->last->serial &&
           zone_rules_out(entry->zone, pass->table, pass->where, &pass->batch);
}

int store_read_snapshot(const struct store_reader *reader, struct store_pass *pass,
                        struct frame **frame, struct error *err)
{
    struct store *store = reader->store;

    pthread_mutex_lock(&store->lock);
    if (!reader->next || pass->position == reader->last) {
        bool has_lost = reader->missed_rows;

        pthread_mutex_unlock(&store->lock);
        pass->position = NULL;
        return has_lost ? error_temporary(err, "rows that the query had yet to read have expired, "
                                               "and their producer needed the room")
                        : 0;
    }
    pass->position = pass->position ? pass->position->next : reader->next;
    while (can_skip(reader, pass->position, pass))
        pass->position = pass->position->zone_end->next;
    *frame = fetch(store, pass->position, err);
    pthread_mutex_unlock(&store->lock);
    return *frame ? 1 : -1;
}
