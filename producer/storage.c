#include "producer/storage.h"

#include "common/base/file.h"
#include "common/base/number.h"

#include <unistd.h>

#define SEGMENT_SIZE (32 * MIB)

/* A file that is only appended to, and closed when its last frame goes. Its frames are kept for
 * about equally long, or one that stays for a day would hold the room of thousands that have gone.
 */
struct segment {
    struct segment **filling; /* where it is, or was, in the storage */
    int fd;
    size_t size, frames;
};

struct stored_frame storage_keep(struct storage *storage, struct frame *frame)
{
    storage->in_memory += frame_memory(frame);
    return (struct stored_frame){.frame = frame_share(frame), .size = (uint32_t)frame->size};
}

static void release_memory(struct storage *storage, struct stored_frame *stored)
{
    storage->in_memory -= frame_memory(stored->frame);
    frame_release(stored->frame);
    stored->frame = NULL;
}

static void leave_segment(struct storage *storage, struct stored_frame *stored)
{
    struct segment *segment = stored->segment;

    pthread_mutex_lock(&storage->lock);
    if (!--segment->frames) {
        if (*segment->filling == segment)
            *segment->filling = NULL;
        close(segment->fd);
        free(segment);
    }
    pthread_mutex_unlock(&storage->lock);
    stored->segment = NULL;
}

static int begin_segment(struct storage *storage, struct segment **filling, struct error *err)
{
    struct segment *segment = calloc(1, sizeof *segment);

    if (!segment)
        return error_no_memory(err);
    if ((segment->fd = file_open_scratch(storage->folder, err)) < 0) {
        free(segment);
        return -1;
    }
    segment->filling = filling;
    *filling = segment;
    return 0;
}

static int claim_room(struct storage *storage, struct stored_frame *stored, int64_t retention,
                      struct error *err)
{
    struct segment **filling = &storage->filling[__builtin_clzll((uint64_t)retention | 1)];

    pthread_mutex_lock(&storage->lock);
    int status =
        *filling && (*filling)->size < SEGMENT_SIZE ? 0 : begin_segment(storage, filling, err);

    if (status == 0) {
        stored->segment = *filling;
        stored->offset = (uint32_t)stored->segment->size;
        stored->segment->size += stored->size;
        stored->segment->frames++;
    }
    pthread_mutex_unlock(&storage->lock);
    return status;
}

int storage_spill(struct storage *storage, struct stored_frame *stored, int64_t retention,
                  struct error *err)
{
    if (claim_room(storage, stored, retention, err) < 0)
        return -1;
    if (file_write_at(stored->segment->fd, stored->frame->bytes, stored->size, stored->offset,
                      err)) {
        leave_segment(storage, stored);
        return error_prefix(err, "moving rows to %s", storage->folder);
    }
    release_memory(storage, stored);
    return 0;
}

struct frame *storage_fetch(const struct stored_frame *stored, struct error *err)
{
    return stored->frame ? frame_share(stored->frame)
                         : frame_read(stored->segment->fd, stored->offset, stored->size, err);
}

void storage_drop(struct storage *storage, struct stored_frame *stored)
{
    if (stored->frame)
        release_memory(storage, stored);
    else
        leave_segment(storage, stored);
}
