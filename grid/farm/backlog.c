#include "grid/farm/backlog.h"

#include "common/base/file.h"
#include "common/base/number.h"

#define MAX_IN_MEMORY (64 * KIB)

static int move_to_file(struct backlog *self, struct error *err)
{
    int fd = file_open_scratch(file_temporary_folder(), err);

    if (fd < 0 || file_write(fd, self->memory.data, self->memory.size, err) < 0) {
        file_close(fd);
        return -1;
    }
    buffer_free(&self->memory);
    self->fd = fd;
    self->has_file = true;
    return 0;
}

int backlog_add(struct backlog *backlog, const void *bytes, size_t size, struct error *err)
{
    if (!backlog->has_file && backlog->memory.size + size > MAX_IN_MEMORY &&
        move_to_file(backlog, err) < 0)
        return -1;
    if (!backlog->has_file)
        buffer_append(&backlog->memory, bytes, size);
    if ((backlog->has_file ? file_write_at(backlog->fd, bytes, size, backlog->size, err)
                           : buffer_check(&backlog->memory, err)) < 0)
        return -1;
    backlog->size += (int64_t)size;
    return 0;
}

int backlog_read(const struct backlog *backlog, int64_t offset, void *bytes, size_t size,
                 struct error *err)
{
    if (backlog->has_file)
        return file_read_at(backlog->fd, bytes, size, offset, err);
    if (size)
        memcpy(bytes, backlog->memory.data + offset, size);
    return 0;
}

int backlog_pour(const struct backlog *backlog, void (*take)(void *, const char *, size_t),
                 void *context, struct error *err)
{
    char piece[MAX_IN_MEMORY];

    for (int64_t offset = 0; offset < backlog->size; offset += (int64_t)sizeof piece) {
        size_t size = MIN((size_t)(backlog->size - offset), sizeof piece);

        if (backlog_read(backlog, offset, piece, size, err) < 0)
            return -1;
        take(context, piece, size);
    }
    return 0;
}

void backlog_free(struct backlog *backlog)
{
    file_close(backlog->has_file ? backlog->fd : -1);
    buffer_free(&backlog->memory);
    *backlog = (struct backlog){};
}
