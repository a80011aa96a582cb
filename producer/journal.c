#include "producer/journal.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/spawn.h"

#include <pthread.h>

#define RETRY_PAUSE (100 * MILLISECOND)

struct journal {
    struct database *own, *postgres;
    struct schema *schema;
    pthread_t thread;
    pthread_mutex_t draining;
    atomic_bool is_needed, has_frames, stopping;
};

bool journal_is_needed(const struct journal *journal)
{
    return journal && journal->is_needed;
}

int journal_add(struct archive archive, struct archived_frame about, struct error *err)
{
    int status = database_run(archive.journal->own, "INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?)",
                              CELLS(INTEGER_CELL(archive.id), INTEGER_CELL(archive.since),
                                    INTEGER_CELL(about.serial), INTEGER_CELL(about.arrival),
                                    INTEGER_CELL(about.newest), FRAME_CELL(about.frame)),
                              err);

    archive.journal->is_needed = archive.journal->has_frames = true;
    return status;
}

struct frame *journal_fetch(struct archive archive, int64_t serial)
{
    struct frame *frame = NULL;

    database_query(archive.journal->own,
                   "SELECT bytes FROM journal WHERE archive = ? AND serial = ?",
                   CELLS(INTEGER_CELL(archive.id), INTEGER_CELL(serial)), database_take_frame,
                   &frame, &(struct error){0});
    return frame;
}

struct waiting {
    struct archive archive;
    struct archived_frame about;
};

static int take_waiting(void *context, const struct cell *row, struct error *err)
{
    struct waiting *waiting = context;

    waiting->archive.id = row[0].value.integer;
    waiting->archive.since = row[1].value.integer;
    waiting->about = (struct archived_frame){row[2].value.integer, row[3].value.integer,
                                             .newest = row[4].value.integer};
    return database_take_frame(&waiting->about.frame, row + 5, err);
}

/* An id can come again in another database, but not with the same time of making. */
static int deliver(struct journal *self, struct waiting waiting, struct error *err)
{
    const char *name = waiting.about.frame->label.table;
    int exists = database_run(
        self->postgres, "SELECT 1 FROM archive WHERE id = ? AND since = ?",
        CELLS(INTEGER_CELL(waiting.archive.id), INTEGER_CELL(waiting.archive.since)), err);

    if (exists <= 0)
        return exists ? -1 : error_set(err, "PostgreSQL no longer has their store");
    self->is_needed = false;
    waiting.about.rows = waiting.about.frame->rows;

    const struct relation *relation = schema_find_full(self->schema, name, err);
    int status = relation
                     ? archive_add(waiting.archive, &relation->table, true, &waiting.about, 1, err)
                     : error_temporary(err, "%s is not served at present", name);
    relation_release(relation);
    return status;
}

/* Returns 1, 0 if none was waiting, or -1. */
static int move_oldest(struct journal *self, struct error *err)
{
    struct waiting waiting = {.archive.database = self->postgres};
    int status = database_query(self->own, "SELECT * FROM journal ORDER BY rowid LIMIT 1", NULL,
                                take_waiting, &waiting, err);

    if (status > 0 && deliver(self, waiting, err) < 0) {
        if (err->kind == ERROR_PERMANENT)
            log_line("%zu rows of %s were not archived: %s", waiting.about.frame->rows,
                     waiting.about.frame->label.table, err->message);
        else
            status = -1;
    }
    if (status > 0 &&
        database_run(self->own, "DELETE FROM journal WHERE archive = ? AND serial = ?",
                     CELLS(INTEGER_CELL(waiting.archive.id), INTEGER_CELL(waiting.about.serial)),
                     err) < 0)
        status = -1;
    frame_release(waiting.about.frame);
    return status;
}

int journal_drain(struct journal *journal, struct error *err)
{
    int status = 1;

    if (!journal)
        return 0;
    pthread_mutex_lock(&journal->draining);
    journal->has_frames = false;
    while (status > 0 && !journal->stopping)
        status = move_oldest(journal, err);
    if (status)
        journal->has_frames = true;
    else
        journal->is_needed = false;
    pthread_mutex_unlock(&journal->draining);
    return status < 0 ? -1 : 0;
}

static void *keep_draining(void *context)
{
    struct journal *self = context;

    for (; !self->stopping; clock_sleep(RETRY_PAUSE))
        if (self->has_frames)
            journal_drain(self, &(struct error){0});
    return NULL;
}

struct journal *journal_open(struct database *own, struct database *postgres, struct schema *schema,
                             struct error *err)
{
    struct journal *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct journal){own, postgres, schema, .draining = PTHREAD_MUTEX_INITIALIZER,
                             .has_frames = true};
    if (spawn_thread(&self->thread, keep_draining, self, err) == 0)
        return self;
    free(self);
    return NULL;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    journal->stopping = true;
    pthread_join(journal->thread, NULL);
    free(journal);
}
