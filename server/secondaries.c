#include "server/secondaries.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "librgma/secondary_file.h"

#include <dirent.h>
#include <stdio.h>

struct secondary {
    bool running, in_folder;
    int id;
    uint64_t file_seen, schema_seen; /* a failure is tried again when either changes */
};

static struct claim claim_of(const struct services *services, const struct secondary *secondary)
{
    return (struct claim){services->itself, PRODUCER_SECONDARY, secondary->id};
}

static void stop(struct services *services, struct secondary *secondary)
{
    if (secondary->running)
        producer_close(services->producers, claim_of(services, secondary), false,
                       &(struct error){0});
    secondary->running = false;
}

static int start(struct services *services, struct secondary *secondary,
                 const struct secondary_file *file, struct error *err)
{
    struct producer_info info = {0, PRODUCER_SECONDARY, file->history, file->latest,
                                 .owner = services->itself};

    if ((secondary->id = producer_create(services->producers, info, file->store_name, err)) < 0)
        return -1;
    secondary->running = true;
    for (size_t i = 0; i < file->tables.count; i++) {
        const struct secondary_table *table = &file->tables.items[i];
        struct declaration declaration = {table->name, table->predicate,
                                          table->history_seconds * SECOND, 0};

        if (producer_declare(services->producers, claim_of(services, secondary), declaration, err) <
            0) {
            stop(services, secondary);
            return -1;
        }
    }
    return 0;
}

/* A file that is being edited, or was spoilt, leaves the old producer running. */
static void restart(struct services *services, struct secondary *secondary, const char *path)
{
    struct secondary_file file = {0};
    struct error err;

    if (secondary_file_read(&file, path, &err) < 0) {
        log_line("%s", err.message);
    } else {
        stop(services, secondary);
        if (start(services, secondary, &file, &err) < 0)
            log_line("%s: %s", path, err.message);
        else
            log_news("%s: started secondary producer %d", path, secondary->id);
    }
    secondary_file_free(&file);
}

static void tend(struct services *services, struct secondary *secondary, const char *path,
                 uint64_t fingerprint)
{
    uint64_t version = schema_version(services->schema);
    bool alive = secondary->running &&
                 resources_touch(producers_resources(services->producers),
                                 claim_of(services, secondary), &(struct error){0}) == 0;

    if (fingerprint != secondary->file_seen ||
        (!alive && (secondary->running || version != secondary->schema_seen))) {
        secondary->running = alive;
        restart(services, secondary, path);
    }
    secondary->file_seen = fingerprint;
    secondary->schema_seen = version;
    secondary->in_folder = true;
}

void secondaries_tend(struct secondaries *all, struct services *services, const char *folder)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        uint64_t fingerprint = file_fingerprint(dirfd(listing), name);
        struct secondary *secondary = NULL;
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", folder, name);
        if (fingerprint && *name != '.' && name[strlen(name) - 1] != '~')
            secondary = map_obtain(&all->by_name, name, strlen(name), sizeof *secondary);
        if (secondary)
            tend(services, secondary, path, fingerprint);
    }
    closedir(listing);
    for (struct secondary *secondary = map_first(&all->by_name), *next; secondary;
         secondary = next) {
        next = map_next(secondary);
        if (secondary->in_folder) {
            secondary->in_folder = false;
            continue;
        }
        stop(services, secondary);
        map_remove(&all->by_name, secondary);
        MAP_EACH (struct secondary, other, &all->by_name) /* it may have wanted this one's store */
            other->schema_seen--;
    }
}

void secondaries_free(struct secondaries *all)
{
    map_free(&all->by_name);
}
