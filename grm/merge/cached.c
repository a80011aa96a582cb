/* A file has the frames as they came, each followed by the digest so far, and then an end mark.
 * So whatever is cut off, left out or repeated shows before any of it is used. */
#include "grm/merge/cached.h"

#include "common/base/file.h"
#include "grm/merge/cache_folder.h"
#include "grm/merge/derived.h"

#include <stdio.h>

/* Change it whenever a derived table's rows change. */
#define LAYOUT "2"

struct cached_cursor {
    struct cursor cursor;
    struct trace *trace;
    enum grm_table table;
    char kind[TABLE_MAX_NAME + 20];
    int in, out; /* the file that it reads, and the one that it writes; or -1 */
    int64_t offset;
    uint64_t digest;
    size_t given;           /* frames from the file, which a replay must pass by */
    struct cursor *derived; /* once there is no file to read */
};

static void stop_using(int *fd)
{
    file_close(*fd);
    *fd = -1;
}

static void start_over(struct cached_cursor *self)
{
    self->offset = 0;
    self->digest = number_mix(self->trace->fingerprint, self->table);
}

/* The end mark is unlike any digest that follows a frame. */
static uint64_t end_mark(const struct cached_cursor *self)
{
    return ~self->digest;
}

static int read_kept(struct cached_cursor *self, struct frame **frame)
{
    uint64_t prefix, digest;
    struct error ignored;
    size_t size;

    if (file_read_at(self->in, &prefix, sizeof prefix, self->offset, &ignored) < 0)
        return -1;
    if (prefix == end_mark(self))
        return 0;
    if (frame_measure(&prefix, sizeof prefix, &size, &ignored) < 0 ||
        !(*frame = frame_read(self->in, self->offset, size, &ignored)))
        return -1;
    self->offset += (int64_t)size;
    self->digest = frame_digest(self->digest, *frame);
    if (file_read_at(self->in, &digest, sizeof digest, self->offset, &ignored) < 0 ||
        digest != self->digest) {
        frame_release(*frame);
        return -1;
    }
    self->offset += (int64_t)sizeof digest;
    self->given++;
    return 1;
}

/* What a replay warns of would be missing the next time, so then nothing is kept. */
static void keep(struct cached_cursor *self, const struct frame *frame)
{
    struct error ignored;

    self->digest = frame ? frame_digest(self->digest, frame) : end_mark(self);
    self->offset += (int64_t)((frame ? frame->size : 0) + sizeof self->digest);
    if (self->trace->warnings.count || self->offset > CACHE_SIZE_CAP ||
        (frame && file_write(self->out, frame->bytes, frame->size, &ignored) < 0) ||
        file_write(self->out, &self->digest, sizeof self->digest, &ignored) < 0) {
        stop_using(&self->out);
    } else if (!frame) {
        cache_file_keep(self->trace, self->kind, self->out);
        stop_using(&self->out);
    }
}

static int derive(struct cached_cursor *self, struct frame **frame, struct error *err)
{
    if (!self->derived) {
        self->out = cache_file_create(self->trace);
        start_over(self);
        if (!(self->derived =
                  derived_open(self->trace, self->table,
                               self->table == TABLE_Event ? MERGE_BY_TIME : MERGE_BY_CAUSE,
                               self->out < 0 ? COMPRESSION_NONE : COMPRESSION_SMALL, err)))
            return -1;
    }
    for (;; self->given--) {
        int status = self->derived->next(self->derived, frame, err);

        if (status >= 0 && self->out >= 0)
            keep(self, status ? *frame : NULL);
        if (status <= 0 || !self->given)
            return status;
        frame_release(*frame);
    }
}

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct cached_cursor *self = (struct cached_cursor *)cursor;
    int status = self->in < 0 ? -1 : read_kept(self, frame);

    if (status >= 0)
        return status;
    stop_using(&self->in);
    return derive(self, frame, err);
}

static void clean_up(struct cursor *cursor)
{
    struct cached_cursor *self = (struct cached_cursor *)cursor;

    file_close(self->in);
    file_close(self->out);
    cursor_close(self->derived);
}

struct cursor *cached_open(struct trace *trace, enum grm_table table, struct error *err)
{
    struct cached_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (!self)
        return NULL;
    self->cursor.clean_up = clean_up;
    self->trace = trace;
    self->table = table;
    snprintf(self->kind, sizeof self->kind, "%s " LAYOUT, grm_table(table)->name);
    self->in = cache_file_open(trace, self->kind);
    self->out = -1;
    start_over(self);
    return &self->cursor;
}
