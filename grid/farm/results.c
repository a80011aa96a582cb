#include "grid/farm/results.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "grid/task/terms.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct writing {
    int fd;
    int64_t missing;
    char name[PATH_MAX];
};

int results_add(struct backlog *results, struct packet packet, int64_t most, struct error *err)
{
    struct buffer bytes = {};

    if (!packet.payload || packet.size > CHUNK_SIZE ||
        (packet.type == PACKET_FILE ? !file_entry_read(packet, &(struct file_entry){})
                                    : !results->size))
        return error_set(err, "the engine sent a file that is malformed, or not inside the folder");
    if (results->size > most)
        return error_set(err, "the task's files pass its limit on disk");
    packet_append(&bytes, packet);

    int status =
        buffer_check(&bytes, err) < 0 ? -1 : backlog_add(results, bytes.data, bytes.size, err);
    buffer_free(&bytes);
    return status;
}

/* Where a folder on its way is a file or a link, it goes to the top. */
static int begin(struct writing *self, int folder, struct file_entry entry, struct error *err)
{
    const char *leaf;
    int parent = file_open_parent(folder, entry.name, &leaf);
    int kept = parent < 0 ? 0 : (int)(leaf - entry.name);
    char own[NAME_MAX + 1];

    leaf = basename(entry.name);
    snprintf(own, sizeof own, "%s", leaf);
    for (unsigned copy = 1; (self->fd = openat(parent < 0 ? folder : parent, own,
                                               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                               entry.is_program ? 0777 : 0666)) < 0 &&
                            errno == EEXIST;
         copy++)
        snprintf(own, sizeof own, "%.240s.%u", leaf, copy);

    int status = self->fd < 0 ? error_system(err, "cannot write %s", entry.name) : 0;
    snprintf(self->name, sizeof self->name, "%.*s%s", kept, entry.name, own);
    if (status == 0 && strcmp(self->name, entry.name) != 0)
        log_line("the name %s is taken, so the task's file is %s", entry.name, self->name);
    self->missing = entry.size;
    file_close(parent);
    return status;
}

static int finish(struct writing *self, struct error *err)
{
    int fd = self->fd;

    self->fd = -1;
    if (fd >= 0 && close(fd) < 0)
        return error_system(err, "cannot write %s", self->name);
    return fd >= 0 && self->missing ? error_set(err, "%s is not whole", self->name) : 0;
}

int results_write(const struct backlog *results, int folder, struct error *err)
{
    static char bytes[PACKET_HEAD_SIZE + CHUNK_SIZE];
    struct writing writing = {.fd = -1};
    struct file_entry entry;
    struct packet packet;
    int status = 0;

    for (int64_t at = 0; at < results->size; at += PACKET_HEAD_SIZE + packet.size) {
        if (backlog_read(results, at, bytes, PACKET_HEAD_SIZE, err) < 0 ||
            backlog_read(results, at, bytes, PACKET_HEAD_SIZE + packet_at(bytes).size, err) < 0) {
            file_close(writing.fd);
            return -1;
        }
        packet = packet_at(bytes);
        if (packet.type == PACKET_FILE && file_entry_read(packet, &entry)) {
            status |= finish(&writing, err);
            status |= begin(&writing, folder, entry, err);
        } else if (writing.fd >= 0 &&
                   file_write(writing.fd, packet.payload, packet.size, err) < 0) {
            status = error_prefix(err, "%s", writing.name);
            finish(&writing, &(struct error){});
        } else {
            writing.missing -= packet.size;
        }
    }
    return finish(&writing, err) | status;
}
