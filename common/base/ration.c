#include "common/base/ration.h"

#include "common/base/number.h"

#include <string.h>

struct ration *ration_of(struct rations *all, const char *subject, bool may_take_all,
                         struct error *err)
{
    pthread_mutex_lock(&all->lock);
    struct ration *ration = map_obtain(&all->by_subject, subject, strlen(subject), sizeof *ration);

    if (!ration) {
        error_no_memory(err);
    } else if (!ration->all) {
        ration->all = all;
        ration->may_take_all = may_take_all;
        sem_init(&ration->turns, 0, all->turns);
    }
    pthread_mutex_unlock(&all->lock);
    return ration;
}

void rations_free(struct rations *all)
{
    map_free(&all->by_subject);
}

static size_t limit_of(const struct ration *ration, enum good good)
{
    size_t held = ration->held[good], used = ration->all->used[good];
    size_t capacity = ration->all->capacity[good];
    size_t left = capacity - MIN(used - MIN(held, used), capacity);

    return ration->may_take_all ? left : left - left / 4;
}

bool ration_allows(const struct ration *ration, enum good good, size_t amount)
{
    return ration->held[good] + amount <= limit_of(ration, good);
}

int ration_refuse(const struct ration *ration, enum good good, struct error *err)
{
    static const char *const names[GOOD_COUNT] = {
        [GOOD_CONNECTIONS] = "connections",
        [GOOD_REQUESTS] = "requests at work",
        [GOOD_PRODUCERS] = "producers",
        [GOOD_DECLARATIONS] = "declared tables",
        [GOOD_CONSUMERS] = "consumers",
        [GOOD_THREADS] = "threads for secondary producers, handlers and other servers",
        [GOOD_MESSAGES] = "MB for requests and replies",
        [GOOD_UNNAMED_STORES] = "MB for unnamed stores",
        [GOOD_NAMED_STORES] = "MB for named stores",
        [GOOD_LATEST_ROWS] = "MB for latest rows",
        [GOOD_QUERY_MEMORY] = "MB of memory for queries",
        [GOOD_QUERY_FILES] = "MB of temporary files for queries",
    };
    size_t unit = good_is_bytes(good) ? MIB : 1;

    return error_temporary(err, "the server has %zu %s, and this would pass your quota of %zu",
                           (size_t)ration->all->capacity[good] / unit, names[good],
                           limit_of(ration, good) / unit);
}

/* It is added first, so that two who take at once cannot both fit into the same room. */
int ration_take(struct ration *ration, enum good good, size_t amount, struct error *err)
{
    ration_add(ration, good, (ptrdiff_t)amount);
    if (ration_allows(ration, good, 0))
        return 0;
    ration_add(ration, good, -(ptrdiff_t)amount);
    return ration_refuse(ration, good, err);
}

void ration_add(struct ration *ration, enum good good, ptrdiff_t amount)
{
    ration->held[good] += (size_t)amount;
    ration->all->used[good] += (size_t)amount;
}

void ration_set(struct ration *ration, enum good good, size_t held)
{
    ration->all->used[good] += held - atomic_exchange(&ration->held[good], held);
}
