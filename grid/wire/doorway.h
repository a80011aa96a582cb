/* A Unix socket in the event loop, at which only this process's user is let in. */
#pragma once

#include "common/base/error.h"

/* Takes over the caller's socket. */
typedef void doorway_handler(void *context, int fd);

struct doorway *doorway_open(const char *name, doorway_handler *handler, void *context,
                             struct error *err);
void doorway_close(struct doorway *doorway); /* accepts NULL */
