/* Copying that may wait, for descriptors that the event loop cannot or must not use. */
#pragma once

#include "common/base/error.h"

#include <pthread.h>

/* Returns a socket, and starts a thread that finds the other end in *its_socket. That is part of
 * `context`, which is freed if this fails. */
int pump_start_thread(pthread_t *thread, void *run(void *context), void *context, int *its_socket,
                      struct error *err);
/* Returns a socket, and starts a thread that copies between that and a standard descriptor, which
 * other programs may share and so must stay blocking. The thread ends when either side does, and
 * its result is NULL unless it could not write. */
int pump_start(int standard, pthread_t *thread, struct error *err);
/* Copies both ways between two sockets, until either ends. */
void pump_between(int one, int other);
