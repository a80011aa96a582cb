#include "producer/store.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/table/latest.h"

struct store_entry {
    struct store_entry *next;
    struct stored_frame stored;
    int64_t arrival; /* its place among all the server's frames */
    int64_t time;
    size_t rows;
};

struct store {
    pthread_mutex_t lock; /* taken after the registry's and a producer's */
    struct storage *storage;
    int64_t retention;
    struct store_entry *first, *last, *first_in_memory;
    size_t size;
    int64_t cut_short_at; /* the time of the last frame dropped before its retention ended */
    struct latest latest; /* has no table if none is kept */
    struct list readers;
    bool ended;
};

struct store *store_create(struct storage *storage, const struct table *table, int64_t retention,
                           bool keeps_latest, struct error *err)
{
    struct store *store = malloc(sizeof *store);

    if (!store) {
        error_no_memory(err);
        return NULL;
    }
    *store = (struct store){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .storage = storage,
        .retention = retention,
        .cut_short_at = INT64_MIN,
        .latest.table = keeps_latest && table_has_key(table) ? table : NULL,
    };
    list_init(&store->readers);
    return store;
}

static void drop_first(struct store *store)
{
    struct store_entry *entry = store->first;

    if (!(store->first = entry->next))
        store->last = NULL;
    if (store->first_in_memory == entry)
        store->first_in_memory = entry->next;
    store->size -= storage_cost(entry->stored.size);
    storage_drop(store->storage, &entry->stored);
    free(entry);
}

/* Unlocks the store, and frees it if nobody needs it. */
static void leave(struct store *store)
{
    bool unused = store->ended && list_empty(&store->readers);

    pthread_mutex_unlock(&store->lock);
    if (!unused)
        return;
    while (store->first)
        drop_first(store);
    latest_free(&store->latest);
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

void store_end(struct store *store)
{
    pthread_mutex_lock(&store->lock);
    LIST_EACH (struct store_reader, reader, &store->readers, link)
        if (reader->inbox && !has_news(reader))
            post(reader);
    store->ended = true;
    leave(store);
}

/* With `force`, continuous readers are pushed past the first frame. */
static bool free_first_of_readers(struct store *store, bool force)
{
    LIST_EACH (struct store_reader, reader, &store->readers, link)
        if (reader->next == store->first && !(force && reader->inbox))
            return false;
    LIST_EACH (struct store_reader, reader, &store->readers, link) {
        if (reader->next == store->first) {
            reader->missed_rows += store->first->rows;
            reader->next = store->first->next;
        }
    }
    return true;
}

static bool over_quota(const struct store *store)
{
    return store->storage->in_all > store->storage->limits.quota;
}

static void drop_old_frames(struct store *store, int64_t now, size_t size_to_keep)
{
    while (store->first) {
        bool expired = now - store->first->time >= store->retention;

        if (!(expired || store->size > size_to_keep) ||
            !free_first_of_readers(store, expired && over_quota(store)))
            return;
        if (!expired)
            store->cut_short_at = store->first->time;
        drop_first(store);
    }
}

static bool must_spill(const struct store *store)
{
    return store->first_in_memory && store->storage->in_memory > store->storage->limits.memory;
}

static int make_room(struct store *store, int64_t now, struct error *err)
{
    struct storage *storage = store->storage;

    drop_old_frames(store, now, storage->limits.history);
    if (over_quota(store))
        return error_temporary(err, "the server's stores have reached their quota of %zu MB",
                               storage->limits.quota / MIB);
    while (must_spill(store) && storage_spill(storage, &store->first_in_memory->stored, err) == 0)
        store->first_in_memory = store->first_in_memory->next;
    /* A server that may cut its history short does that rather than refuse new rows. */
    if (must_spill(store) && storage->limits.history != SIZE_MAX)
        drop_old_frames(store, now, 0);
    return must_spill(store) ? -1 : 0;
}

static void link_entry(struct store *store, struct store_entry *entry)
{
    *(store->last ? &store->last->next : &store->first) = entry;
    store->last = entry;
    store->size += storage_cost(entry->stored.size);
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

int store_append(struct store *store, struct frame *frame, struct error *err)
{
    struct store_entry *entry = malloc(sizeof *entry);

    if (!entry)
        return error_no_memory(err);
    pthread_mutex_lock(&store->lock);
    int64_t now = clock_monotonic();
    int status = make_room(store, now, err);

    if (status == 0 && store->latest.table)
        status = latest_add(&store->latest, frame, err);
    if (status == 0) {
        *entry = (struct store_entry){NULL, storage_keep(store->storage, frame),
                                      ++store->storage->arrivals, now, frame->rows};
        link_entry(store, entry);
    } else {
        free(entry);
    }
    pthread_mutex_unlock(&store->lock);
    return status;
}

static void forget_expired_latest(struct store *store)
{
    if (store->latest.table)
        latest_forget(&store->latest, METADATA_LRT, clock_wall() / MICROSECOND);
}

bool store_purge(struct store *store, int64_t now)
{
    pthread_mutex_lock(&store->lock);
    drop_old_frames(store, now, store->storage->limits.history);
    forget_expired_latest(store);
    bool has_rows = store->first || store->latest.rows.count;
    pthread_mutex_unlock(&store->lock);
    return has_rows;
}

int store_latest(struct store *store, frame_list *out, struct error *err)
{
    pthread_mutex_lock(&store->lock);
    int status = store->latest.table ? latest_to_frames(&store->latest, out, err) : 0;
    pthread_mutex_unlock(&store->lock);
    return status;
}

void store_open_reader(struct store *store, struct store_reader *reader, int64_t since)
{
    pthread_mutex_lock(&store->lock);
    *reader = (struct store_reader){
        .inbox = reader->inbox,
        .incomplete = store->cut_short_at != INT64_MIN && store->cut_short_at >= since,
        .store = store,
        .next = store->last && store->last->time >= since ? store->first : NULL,
        .last = store->last,
    };
    while (reader->next && reader->next->time < since)
        reader->next = reader->next->next;
    for (const struct store_entry *entry = reader->next; entry; entry = entry->next)
        reader->rows += entry->rows;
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

int store_read(struct store_reader *reader, struct frame **frame, size_t *missed_rows,
               struct error *err)
{
    pthread_mutex_lock(&reader->store->lock);
    int status = reader->next || !reader->store->ended;

    *frame = NULL;
    *missed_rows += reader->missed_rows;
    reader->missed_rows = 0;
    if (reader->next && (*frame = storage_fetch(&reader->next->stored, err)))
        reader->next = reader->next->next;
    else if (reader->next)
        status = -1;
    if (status && has_news(reader))
        post(reader);
    pthread_mutex_unlock(&reader->store->lock);
    return status;
}

int store_read_snapshot(const struct store_reader *reader, struct store_entry **position,
                        struct frame **frame, struct error *err)
{
    if (!reader->next || *position == reader->last)
        return 0;
    pthread_mutex_lock(&reader->store->lock);
    *position = *position ? (*position)->next : reader->next;
    *frame = storage_fetch(&(*position)->stored, err);
    pthread_mutex_unlock(&reader->store->lock);
    return *frame ? 1 : -1;
}
