#include "server/capacities.h"

#include "common/base/number.h"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define NO_LIMIT (SIZE_MAX / 4)

/* What the database has, and can still get. */
static size_t room_for(const char *path)
{
    struct statvfs disk;
    struct stat file;

    return path && stat(path, &file) == 0 && statvfs(path, &disk) == 0 && disk.f_blocks
               ? (size_t)file.st_size + disk.f_bavail * disk.f_frsize
               : NO_LIMIT;
}

static size_t or_else(size_t given, size_t otherwise)
{
    return given ? given : otherwise;
}

void capacities_set(struct rations *rations, const struct server_settings *settings)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t for_queries = or_else(settings->query_memory, memory / 4);

    *rations = (struct rations){
        .capacity =
            {
                [GOOD_CONNECTIONS] = settings->connections,
                [GOOD_REQUESTS] = MAX_BUSY_REQUESTS,
                [GOOD_PRODUCERS] = 200000,
                [GOOD_DECLARATIONS] = 2000000,
                [GOOD_CONSUMERS] = 200000,
                [GOOD_THREADS] = 20000,
                [GOOD_MESSAGES] = or_else(settings->message_memory, MAX(memory / 8, 512 * MIB)),
                [GOOD_UNNAMED_STORES] = settings->quota,
                [GOOD_LATEST_ROWS] = or_else(settings->latest_memory, memory / 2),
                [GOOD_QUERY_MEMORY] = for_queries,
                [GOOD_QUERY_FILES] = 4 * for_queries,
            },
        .turns = (unsigned)MAX(2 * sysconf(_SC_NPROCESSORS_ONLN), 8),
        .lock = PTHREAD_MUTEX_INITIALIZER};
}

void capacities_follow_disk(struct rations *rations, const struct server_settings *settings,
                            const char *database_path)
{
    rations->capacity[GOOD_NAMED_STORES] = or_else(
        settings->named_quota, room_for(settings->stores_in_postgres ? NULL : database_path));
}
