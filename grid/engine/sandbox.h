/* Starts a warden under bubblewrap. It sees the system's programs and libraries, ours, and an empty
 * folder; and nothing of the network, or of the owner's files, processes or environment. */
#pragma once

#include "grid/task/terms.h"
#include "grid/wire/stream.h"

struct confinement {
    int64_t processes;
    const char *shared; /* further paths that a task may read, one on each line */
};

/* `files` are the descriptors of the task's inputs. The sandbox ends when the stream is closed, or
 * this process ends. */
struct stream *sandbox_start(struct needs limits, struct confinement confinement, const int *files,
                             size_t count, const struct stream_handlers *handlers, void *context,
                             struct error *err);
/* Runs a task that does nothing. */
int sandbox_try(struct confinement confinement, struct error *err);
