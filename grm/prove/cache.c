/* A file has a head, a catalogue, and each shelf's frames. The catalogue has the lanes' keys, each
 * shelf's list of frames, and the trace's names in the order that items number them. */
#include "grm/prove/cache.h"

#include "common/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Change it whenever an item or a lane changes. */
#define LAYOUT "2 " PACKAGE_VERSION
#define SUFFIX ".index"

struct head {
    uint64_t checksum; /* of the rest of this, and the catalogue */
    int64_t origin, edge, finest;
    size_t size, events, processes, lanes, frames[INDEX_LEVELS];
};

static void find_path(const struct scene *scene, char path[PATH_MAX + 40])
{
    uint64_t key = number_mix(scene->fingerprint, XXH3_64bits(LAYOUT, sizeof LAYOUT));

    snprintf(path, PATH_MAX + 40, "%s/%016llx" SUFFIX, scene->folder, (unsigned long long)key);
}

static uint64_t checksum_of(const char *start, size_t size)
{
    return XXH3_64bits(start + sizeof(uint64_t), size - sizeof(uint64_t));
}

static bool read_catalogue(struct scene *scene, int fd, const struct head *head, const char *at)
{
    const char *end = at + head->size - sizeof *head;
    struct index *index = &scene->index;
    int64_t offset = (int64_t)head->size;

    if (!ARRAY_RESERVE(index->keys, head->lanes + 1))
        return false;
    memcpy(index->keys.items, at, (index->keys.count = head->lanes) * sizeof *index->keys.items);
    at += head->lanes * sizeof *index->keys.items;
    for (int level = 0; level < INDEX_LEVELS; level++) {
        struct shelf *shelf = &index->shelves[level];

        if (!ARRAY_RESERVE(shelf->frames, head->frames[level] + 1) ||
            (shelf->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)) < 0)
            return false;
        for (; shelf->frames.count < head->frames[level]; at += sizeof *shelf->frames.items) {
            struct shelf_frame *place =
                memcpy(&shelf->frames.items[shelf->frames.count++], at, sizeof *place);

            place->offset = offset;
            offset += (int64_t)place->size;
        }
    }
    for (size_t number = 0; at < end; at += strlen(at) + 1) {
        const struct name *name = trace_name(scene->trace, at);

        if (!name || name->index != number++)
            return false;
    }
    return lseek(fd, 0, SEEK_END) == offset;
}

bool cache_load(struct scene *scene)
{
    char path[PATH_MAX + 40], *start = NULL;
    struct head head;
    struct stat about;
    struct error err;

    find_path(scene, path);

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    bool loaded = fd >= 0 && fstat(fd, &about) == 0 && about.st_uid == geteuid() &&
                  file_read_at(fd, &head, sizeof head, 0, &err) == 0 && head.size >= sizeof head &&
                  head.size <= (size_t)about.st_size && (start = malloc(head.size)) &&
                  file_read_at(fd, start, head.size, 0, &err) == 0 &&
                  head.checksum == checksum_of(start, head.size) &&
                  head.events == scene->trace->event_count &&
                  head.processes == scene->trace->processes.count &&
                  read_catalogue(scene, fd, &head, start + sizeof head);
    if (loaded) {
        scene->origin = head.origin;
        scene->edge = head.edge;
        scene->event_count = head.events;
        scene->index.finest = (int)head.finest;
        futimens(fd, NULL); /* the least recently used goes first */
    } else {
        index_free(&scene->index);
        index_init(&scene->index, scene->folder, scene->index.size_cap);
    }
    free(start);
    file_close(fd);
    return loaded;
}

/* Removes the oldest index if they are too large together. Returns whether it did. */
static bool make_room(const struct scene *scene)
{
    DIR *folder = opendir(scene->folder);
    char oldest[NAME_MAX + 1] = "";
    time_t oldest_time = 0;
    int64_t size = 0;
    struct stat about;

    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strlen(entry->d_name) != 16 + strlen(SUFFIX) || !strstr(entry->d_name, SUFFIX) ||
            fstatat(dirfd(folder), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        size += about.st_size;
        if (!*oldest || about.st_mtime < oldest_time) {
            oldest_time = about.st_mtime;
            snprintf(oldest, sizeof oldest, "%s", entry->d_name);
        }
    }

    bool removed =
        size > scene->index.size_cap && folder && unlinkat(dirfd(folder), oldest, 0) == 0;
    if (folder)
        closedir(folder);
    return removed;
}

static void write_catalogue(const struct scene *scene, struct buffer *out)
{
    const struct index *index = &scene->index;
    struct head head = {0,
                        scene->origin,
                        scene->edge,
                        index->finest,
                        0,
                        scene->trace->event_count,
                        scene->trace->processes.count,
                        .lanes = index->keys.count};

    buffer_append(out, &head, sizeof head);
    buffer_append(out, index->keys.items, index->keys.count * sizeof *index->keys.items);
    for (int level = 0; level < INDEX_LEVELS; level++) {
        head.frames[level] = index->shelves[level].frames.count;
        buffer_append(out, index->shelves[level].frames.items,
                      head.frames[level] * sizeof(struct shelf_frame));
    }
    MAP_EACH (struct name, name, &scene->trace->names)
        buffer_append(out, name->text, strlen(name->text) + 1);
    if (out->failed)
        return;
    head.size = out->size;
    head.checksum = checksum_of(memcpy(out->data, &head, sizeof head), out->size);
    memcpy(out->data, &head, sizeof head);
}

void cache_save(struct scene *scene)
{
    char path[PATH_MAX + 40], own[40];
    struct buffer catalogue = {0};
    struct error err;
    int fd = index_close(&scene->index, &err) < 0
                 ? -1
                 : open(scene->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

    write_catalogue(scene, &catalogue);

    bool written =
        fd >= 0 && !catalogue.failed && file_write(fd, catalogue.data, catalogue.size, &err) == 0;
    for (const struct shelf *shelf = scene->index.shelves;
         shelf < scene->index.shelves + INDEX_LEVELS; shelf++)
        for (off_t done = 0; written && done < shelf->size;)
            written = sendfile(fd, shelf->fd, &done, (size_t)(shelf->size - done)) > 0;
    find_path(scene, path);
    snprintf(own, sizeof own, "/proc/self/fd/%d", fd);
    unlink(path);
    if (written && linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        while (make_room(scene))
            continue;
    buffer_free(&catalogue);
    file_close(fd);
}
