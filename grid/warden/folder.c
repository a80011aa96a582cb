#include "grid/warden/folder.h"

#include "common/base/file.h"
#include "common/base/map.h"
#include "common/base/number.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* An input gets this time, so that any write shows, however soon. */
#define INPUT_TIME 1000000000

static struct map inputs; /* by name */

int folder_add(struct file_entry entry, int fd, struct error *err)
{
    const char *leaf;
    int parent = file_open_parent(AT_FDCWD, entry.name, &leaf);
    int copy = openat(parent, leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                      entry.is_program ? 0755 : 0644);
    off_t done = 0;

    while (copy >= 0 && done < entry.size && sendfile(copy, fd, &done, GIB) > 0)
        continue;

    bool failed = copy < 0 || done < entry.size ||
                  futimens(copy, (struct timespec[]){{INPUT_TIME, 0}, {INPUT_TIME, 0}}) < 0 ||
                  !map_obtain(&inputs, entry.name, strlen(entry.name), 1);
    if (failed)
        error_system(err, "cannot put %s in the task's folder", entry.name);
    file_close(copy);
    file_close(parent);
    close(fd);
    return -failed;
}

static int send_file(struct stream *out, const char *name, const struct stat *about,
                     struct error *err)
{
    static char chunk[CHUNK_SIZE];

    chmod(name, 0600);

    int fd = open(name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_system(err, "cannot bring back %s", name);
    stream_say(out, PACKET_FILE, 0, FILE_ENTRY, name, (int64_t)about->st_size,
               (int64_t)!!(about->st_mode & S_IXUSR), (struct fields){});
    for (ssize_t count; (count = read(fd, chunk, sizeof chunk)) > 0; stream_flush(out))
        stream_send(out, (struct packet){0, 0, PACKET_CHUNK, (uint32_t)count, chunk});
    stream_flush(out);
    close(fd);
    return 0;
}

static bool is_result(const FTSENT *entry, const char *name)
{
    return entry->fts_info == FTS_F &&
           (entry->fts_statp->st_mtime != INPUT_TIME || !map_find(&inputs, name, strlen(name)));
}

int folder_send_results(struct stream *out, int64_t most, struct error *err)
{
    FTS *walk = fts_open((char *[]){".", NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    int status = walk ? 0 : error_system(err, "cannot read the task's folder");

    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        const char *name = entry->fts_path + MIN(entry->fts_pathlen, 2);

        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, 0700);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
                 entry->fts_info == FTS_ERR)
            status = error_set(err, "cannot bring back %s: %s", name, strerror(entry->fts_errno));
        else if (is_result(entry, name) && (most -= entry->fts_statp->st_size) < 0)
            status = error_set(err, "cannot bring back %s: the files pass the limit on disk", name);
        else if (is_result(entry, name))
            status |= send_file(out, name, entry->fts_statp, err);
    }
    if (walk)
        fts_close(walk);
    return status;
}
