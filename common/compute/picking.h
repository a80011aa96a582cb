/* Runs a scan over a source on all cores, a few frames ahead of its reader, and in the source's
 * order. Use it from one thread at a time. */
#pragma once

#include "common/table/scan.h"
#include "common/table/source.h"

/* Start with it zeroed but for the first three, which it borrows. */
struct picking {
    struct scan *scan;
    struct source *source;
    struct catalog *catalog;
    struct cursor *cursor;
    struct picker *pickers; /* a ring, once a large frame has come */
    size_t size, started, finished;
    bool has_ended;
    frame_list found;
};

/* As cursor_next. */
int picking_next(struct picking *self, struct frame **frame, struct error *err);
/* Leaves it ready to start again. */
void picking_stop(struct picking *self);
