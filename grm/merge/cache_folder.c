#include "grm/merge/cache_folder.h"

#include "common/base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define SUFFIX ".index"
/* A smaller trace is worked through again in no time. */
enum { LEAST_CACHED_EVENTS = 100000, PATH_SIZE = PATH_MAX + 40 };

/* Compute nodes often have no home that can be written. */
bool cache_find_folder(char folder[PATH_MAX])
{
    bool is_found =
        file_user_folder(folder, "XDG_CACHE_HOME", ".cache", "grm", &(struct error){0}) == 0 &&
        access(folder, W_OK) == 0;

    if (!is_found)
        snprintf(folder, PATH_MAX, "%s", file_temporary_folder());
    return is_found;
}

static bool find_folder_for(const struct trace *trace, char folder[PATH_MAX])
{
    return trace->fingerprint && !trace->spools.files.count &&
           trace->event_count >= LEAST_CACHED_EVENTS && cache_find_folder(folder);
}

static bool find_path(const struct trace *trace, const char *kind, char path[PATH_SIZE])
{
    uint64_t key = number_mix(number_mix(trace->fingerprint, XXH3_64bits(kind, strlen(kind))),
                              XXH3_64bits(PACKAGE_VERSION, strlen(PACKAGE_VERSION)));

    return find_folder_for(trace, path) &&
           sprintf(path + strlen(path), "/%016llx" SUFFIX, (unsigned long long)key);
}

int cache_file_open(const struct trace *trace, const char *kind)
{
    char path[PATH_SIZE];
    int fd = find_path(trace, kind, path)
                 ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                 : -1;
    struct stat about;

    if (fd >= 0 && fstat(fd, &about) == 0 && about.st_uid == geteuid()) {
        futimens(fd, NULL); /* the least recently used goes first */
        return fd;
    }
    file_close(fd);
    return -1;
}

int cache_file_create(const struct trace *trace)
{
    char folder[PATH_MAX];

    return find_folder_for(trace, folder) ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600)
                                          : -1;
}

/* Removes the oldest file if they are too large together. Returns whether it did. */
static bool make_room(const char *path)
{
    DIR *folder = opendir(path);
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

    bool removed = size > CACHE_SIZE_CAP && folder && unlinkat(dirfd(folder), oldest, 0) == 0;
    if (folder)
        closedir(folder);
    return removed;
}

void cache_file_keep(const struct trace *trace, const char *kind, int fd)
{
    char path[PATH_SIZE], own[40];

    if (!find_path(trace, kind, path))
        return;
    snprintf(own, sizeof own, "/proc/self/fd/%d", fd);
    unlink(path);
    if (linkat(AT_FDCWD, own, AT_FDCWD, path, AT_SYMLINK_FOLLOW) < 0)
        return;
    *strrchr(path, '/') = '\0';
    while (make_room(path))
        continue;
}
