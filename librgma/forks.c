#include "librgma/forks.h"

pthread_mutex_t shared_mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned forks;

void shared_lock(void)
{
    pthread_mutex_lock(&shared_mutex);
}

void shared_unlock(void)
{
    pthread_mutex_unlock(&shared_mutex);
}

unsigned fork_count(void)
{
    return forks;
}

static void begin_child(void)
{
    forks++;
    shared_unlock();
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(shared_lock, shared_unlock, begin_child);
}
