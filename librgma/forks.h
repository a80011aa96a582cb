/* The lock for what all the library's handles share. It is held across a fork(), so that a child
 * finds that whole. */
#pragma once

#include <pthread.h>

extern pthread_mutex_t shared_mutex;

void shared_lock(void);
void shared_unlock(void);

/* Grows in each child, which must neither use its parent's connections nor count on its threads. */
unsigned fork_count(void);
