/* A file of frames that wait for the server. It has the form of a trace. In FILE.spool/, whoever
 * writes or reads FILE takes it in. */
#pragma once

#include "grm/link/ticket.h"
#include "grm/merge/frame_reader.h"

#include <limits.h>

#define SPOOL_SUFFIX ".spool"
/* Each file's name starts with this, of the ticket's `run`. */
#define SPOOL_RUN_FORMAT "%016llx-"

/* Start with it zeroed. */
struct spool {
    bool is_open;
    char path[PATH_MAX]; /* empty for one that stays on this host, and has no name */
    int64_t size;
    struct frame_reader reader;
};

/* Without `is_shared` it is opened in the host's temporary folder. */
int spool_open(struct spool *spool, const struct ticket *ticket, int64_t monitor, bool is_shared,
               struct error *err);
/* Other hosts can read the frames by the time that it returns. It adds them all, or none. */
int spool_add(struct spool *spool, const frame_list *frames, struct error *err);
/* Gives each frame once. Returns 1, 0 if none is left, or -1. */
int spool_next(struct spool *spool, struct frame **frame, struct error *err);
/* Gives one that stayed on this host a name in the job's folder. */
int spool_share(struct spool *spool, const struct ticket *ticket, int64_t monitor,
                struct error *err);
/* Leaves it zeroed. */
void spool_close(struct spool *spool, bool remove);
