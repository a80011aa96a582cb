#include "grm/link/spool.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "grm/merge/trace_file.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int create(char path[PATH_MAX], const struct ticket *ticket, int64_t monitor,
                  struct error *err)
{
    if (!ticket->spool)
        return error_set(err, "the job has no folder to spool to");
    snprintf(path, PATH_MAX, "%s/" SPOOL_RUN_FORMAT "%lld-%lld", ticket->spool,
             (unsigned long long)ticket->run, (long long)monitor, (long long)clock_monotonic());
    mkdir(ticket->spool, 0700);

    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd < 0 ? error_system(err, "cannot spool to %s", ticket->spool) : fd;
}

int spool_open(struct spool *spool, const struct ticket *ticket, int64_t monitor, bool is_shared,
               struct error *err)
{
    spool->reader.fd = is_shared ? create(spool->path, ticket, monitor, err)
                                 : file_open_scratch(file_temporary_folder(), err);
    spool->is_open = spool->reader.fd >= 0;
    spool->size = TRACE_HEADER_SIZE;
    if (spool->is_open && file_write(spool->reader.fd, TRACE_HEADER, TRACE_HEADER_SIZE, err) == 0)
        return 0;
    spool_close(spool, true);
    return -1;
}

int spool_add(struct spool *spool, const frame_list *frames, struct error *err)
{
    int64_t size = spool->size;

    for (size_t i = 0; i < frames->count; size += (int64_t)frames->items[i++]->size)
        if (file_write_at(spool->reader.fd, frames->items[i]->bytes, frames->items[i]->size, size,
                          err) < 0)
            return error_prefix(err, "the spool");
    if (*spool->path)
        file_publish(spool->reader.fd);
    spool->size = size;
    return 0;
}

int spool_next(struct spool *spool, struct frame **frame, struct error *err)
{
    return spool->is_open && spool->reader.offset < spool->size
               ? frame_reader_next(&spool->reader, true, frame, err)
               : 0;
}

int spool_share(struct spool *spool, const struct ticket *ticket, int64_t monitor,
                struct error *err)
{
    int fd = create(spool->path, ticket, monitor, err);

    for (off_t done = 0; fd >= 0 && done < spool->size;) {
        if (sendfile(fd, spool->reader.fd, &done, (size_t)(spool->size - done)) <= 0) {
            error_system(err, "cannot spool to %s", ticket->spool);
            close(fd);
            unlink(spool->path);
            fd = -1;
        }
    }
    if (fd < 0) {
        *spool->path = '\0';
        return -1;
    }
    file_publish(fd);
    close(spool->reader.fd);
    spool->reader.fd = fd;
    return 0;
}

void spool_close(struct spool *spool, bool remove)
{
    if (spool->is_open)
        close(spool->reader.fd);
    if (spool->is_open && remove && *spool->path && unlink(spool->path) == 0)
        rmdir(dirname(spool->path));
    buffer_free(&spool->reader.buffer);
    *spool = (struct spool){0};
}
