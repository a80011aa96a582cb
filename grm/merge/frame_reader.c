#include "grm/merge/frame_reader.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "grm/merge/trace_file.h"

#include <unistd.h>

#define READ_SIZE (256 * KIB)
#define HOLE_PATIENCE (10 * SECOND)
/* False starts can overlap, and each costs a checksum. After so many bytes of that, it no longer
 * searches inside them. */
#define MAX_CHECKED_IN_VAIN GIB

static size_t at_hand(const struct frame_reader *reader)
{
    return reader->buffer.size - (size_t)(reader->offset - reader->buffer_offset);
}

static const char *position(const struct frame_reader *reader)
{
    return reader->buffer.data + (reader->offset - reader->buffer_offset);
}

/* Returns 1 once `wanted` bytes are at hand, 0 if the file has fewer, or -1. */
static int fill(struct frame_reader *reader, size_t wanted, struct error *err)
{
    struct buffer *buffer = &reader->buffer;

    while (at_hand(reader) < wanted) {
        size_t kept = at_hand(reader);

        if (kept && reader->offset > reader->buffer_offset)
            memmove(buffer->data, position(reader), kept);
        buffer->size = kept;
        reader->buffer_offset = reader->offset;

        char *room = buffer_reserve(buffer, READ_SIZE);
        if (!room)
            return error_no_memory(err);

        ssize_t count = pread(reader->fd, room, READ_SIZE, reader->offset + (int64_t)kept);
        if (count <= 0)
            return count < 0 ? error_system(err, "cannot read") : 0;
        buffer->size += (size_t)count;
    }
    return 1;
}

/* A wrong header may be damage like any other. */
static int read_header(struct frame_reader *reader, struct error *err)
{
    int status = fill(reader, TRACE_HEADER_SIZE, err);
    size_t version_at = TRACE_HEADER_SIZE - 1;

    if (status < 0)
        return -1;
    reader->is_doubtful =
        memcmp(position(reader), TRACE_HEADER, MIN(reader->buffer.size, version_at)) != 0 ||
        (status && !position(reader)[version_at]);
    if (reader->is_doubtful)
        return status;
    if (status && position(reader)[version_at] != TRACE_HEADER[version_at])
        return error_set(err, "a trace of format version %d, and this release reads version %d",
                         (unsigned char)position(reader)[version_at], TRACE_HEADER[version_at]);
    reader->offset = status ? TRACE_HEADER_SIZE : 0;
    return status;
}

/* Moves to the next place that looks like a frame. False if there is none at hand. */
static bool find_next_start(struct frame_reader *reader, size_t checked)
{
    const char *here = position(reader);
    size_t from = (reader->checked_in_vain += checked) > MAX_CHECKED_IN_VAIN ? MAX(checked, 1) : 1;
    const char *next = memmem(here + from, at_hand(reader) - from, FRAME_MAGIC, FRAME_MAGIC_SIZE);

    if (next) {
        reader->offset += next - here;
        reader->damaged_bytes += next - here;
    }
    return next;
}

void frame_reader_rest(struct frame_reader *reader)
{
    buffer_free(&reader->buffer);
    reader->buffer_offset = reader->offset;
}

/* Returns 1, or 0 to wait. A file server may show a file's new size before all of its new bytes. */
static int step_over_damage(struct frame_reader *reader, bool growing, size_t checked)
{
    if (growing && reader->is_remote) {
        if (!reader->stuck_since)
            reader->stuck_since = clock_monotonic();
        if (clock_monotonic() - reader->stuck_since < HOLE_PATIENCE) {
            frame_reader_rest(reader);
            return 0;
        }
    }
    if (find_next_start(reader, checked))
        return 1;

    int64_t size = (int64_t)at_hand(reader) - (FRAME_MAGIC_SIZE - 1);
    reader->offset += size;
    reader->damaged_bytes += size;
    return 1;
}

static int search(struct frame_reader *reader, bool growing, struct frame **frame,
                  struct error *err)
{
    int status = reader->offset ? 1 : read_header(reader, err);

    while (status > 0 && (status = fill(reader, FRAME_PREFIX_SIZE, err)) > 0) {
        size_t size;

        if (reader->is_doubtful && reader->offset > (int64_t)FRAME_MAX_SIZE)
            return 0;
        if (frame_measure(position(reader), FRAME_PREFIX_SIZE, &size, err) < 0) {
            status = step_over_damage(reader, growing, 0);
        } else if ((status = fill(reader, size, err)) <= 0) {
            status = status < 0 ? -1 : !growing && find_next_start(reader, at_hand(reader));
            if (!status && reader->is_remote)
                frame_reader_rest(reader);
        } else if ((*frame = frame_parse(position(reader), size, err))) {
            reader->offset += (int64_t)size;
            reader->stuck_since = 0;
            return 1;
        } else if (err->kind == ERROR_PERMANENT) {
            status = step_over_damage(reader, growing, size);
        } else {
            return -1;
        }
    }
    return status;
}

int frame_reader_next(struct frame_reader *reader, bool growing, struct frame **frame,
                      struct error *err)
{
    int status = search(reader, growing, frame, err);

    reader->is_doubtful &= status <= 0;
    return status == 0 && reader->is_doubtful ? error_set(err, "not a GRM trace") : status;
}
