/* Keeps receives from coming before their sends, which the small errors that are left in the
 * clocks would allow. A receive waits in the merge until its send has come. If that was later, the
 * receive is moved to it, and all that its thread did afterwards is moved as far. So only that call
 * gets longer, and every other duration stays. */
#pragma once

#include "grm/merge/merge.h"
#include "grm/merge/messages.h"

/* Start with it zeroed but for the first two. */
struct causality {
    struct merge *merge;
    struct messages *messages;
    struct map waiting; /* threads, by the channel of their receive */
    int64_t longest_delay;
};

/* Takes each event that the merge gives, before anyone else. Returns 1 if it may be played, 0 if it
 * has gone back to the merge, or -1 if memory ran out. */
int causality_admit(struct causality *self, const struct event *event);

static inline void causality_free(struct causality *causality)
{
    map_free(&causality->waiting);
}
