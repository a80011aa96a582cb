/* How far each monitor's frames have come, whichever way they took. Start with it zeroed. */
#pragma once

#include "common/base/map.h"
#include "common/table/frame.h"

struct ledger {
    struct map next; /* the number of the frame to come, by monitor */
};

/* How many frames are missing before this one; -1 if it has come before. */
int64_t ledger_gap(const struct ledger *ledger, const struct frame *frame);
/* False if memory ran out. */
bool ledger_note(struct ledger *ledger, const struct frame *frame);
/* Whether the frame says whose it is. */
bool frame_monitor(const struct frame *frame, int64_t *monitor);

static inline void ledger_free(struct ledger *ledger)
{
    map_free(&ledger->next);
}
