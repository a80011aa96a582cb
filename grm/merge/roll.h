/* What each of a job's local monitors last said of itself. Start with it zeroed. */
#pragma once

#include "common/base/map.h"
#include "common/table/frame.h"

struct roll {
    struct map monitors;
    bool is_on_request; /* their events wait to be collected */
};

/* Takes a frame of Clock. False if memory ran out. */
bool roll_note(struct roll *roll, const struct frame *frame);
/* How many have processes running, and have not answered that collection. */
size_t roll_count_busy(const struct roll *roll, int64_t collection);

static inline void roll_free(struct roll *roll)
{
    map_free(&roll->monitors);
}
