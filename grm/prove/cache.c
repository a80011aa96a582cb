/* A file has a head, a catalogue, and each shelf's frames. The catalogue has the lanes' keys, each
 * shelf's list of frames, and the trace's names in the order that items number them. */
#include "grm/prove/cache.h"

#include "common/base/file.h"
#include "grm/merge/cache_folder.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* Change it whenever an item or a lane changes. */
#define KIND "PROVE 3"

struct head {
    uint64_t checksum; /* of the rest of this, and the catalogue */
    int64_t origin, edge, finest;
    size_t size, events, processes, lanes, frames[INDEX_LEVELS];
};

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
    char *start = NULL;
    struct head head;
    struct stat about;
    struct error err;
    int fd = cache_file_open(scene->trace, KIND);
    bool loaded = fd >= 0 && fstat(fd, &about) == 0 &&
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
    } else {
        index_free(&scene->index);
        index_init(&scene->index, scene->folder, scene->index.size_cap);
    }
    free(start);
    file_close(fd);
    return loaded;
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
    struct buffer catalogue = {0};
    struct error err;
    int fd = cache_file_create(scene->trace);
    bool written = fd >= 0 && index_close(&scene->index, &err) == 0;

    if (written)
        write_catalogue(scene, &catalogue);
    written =
        written && !catalogue.failed && file_write(fd, catalogue.data, catalogue.size, &err) == 0;
    for (const struct shelf *shelf = scene->index.shelves;
         shelf < scene->index.shelves + INDEX_LEVELS; shelf++)
        for (off_t done = 0; written && done < shelf->size;)
            written = sendfile(fd, shelf->fd, &done, (size_t)(shelf->size - done)) > 0;
    if (written)
        cache_file_keep(scene->trace, KIND, fd);
    buffer_free(&catalogue);
    file_close(fd);
}
