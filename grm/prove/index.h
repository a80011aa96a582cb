/* The level-of-detail index, from which any stretch of time can be drawn in about as many items as
 * it has pixels.
 *
 * A lane is the blocks of one thread at one depth, or the messages from one process to another.
 * Level 0 is exact. Each higher level cuts time into cells four times as long as the last, and
 * joins the short items of a lane that start in one cell. An item climbs until it is joined to
 * another, and is stored once, at the last level where it stood alone. So a level is drawn from its
 * own shelf and those above, and the index is at most twice as large as its input.
 *
 * Use it from one thread at a time. */
#pragma once

#include "common/base/map.h"
#include "grm/prove/shelf.h"

enum { INDEX_LEVELS = 20, KNOWN_LANES = 8192 };

/* In the place of a depth. Items of these lanes are joined as messages are. */
enum { LANE_MESSAGES = -1, LANE_MARKS = -2, LANE_COUNTER = -3, LANE_LOSSES = -4, LANE_STALLS = -5 };

struct lane_key {
    int32_t process;
    int32_t other; /* the thread, the receiving process, or the counter's name */
    int32_t depth;
};

struct index {
    struct shelving shelving;
    struct shelf shelves[INDEX_LEVELS];
    struct map lanes;
    struct lane *known[KNOWN_LANES]; /* spares most items the map */
    ARRAY(struct lane_key) keys;     /* by lane number */
    int64_t size_cap;
    int finest; /* the levels below were dropped to keep to the cap */
};

/* Borrows `folder`, in which it keeps at most about `size_cap` bytes. */
void index_init(struct index *index, const char *folder, int64_t size_cap);
void index_free(struct index *index);

/* Takes a lane's items in order of time. The item's lane and level are filled in here. */
int index_add(struct index *index, struct lane_key key, struct item item, struct error *err);

/* Puts all items in the shelves' files. No more may be added. */
int index_close(struct index *index, struct error *err);

/* The length of a level's cells, in nanoseconds. */
int64_t index_cell(int level);
/* The coarsest level whose cells are no longer than `cell`. */
int index_level_for(const struct index *index, double cell);
/* Visits the level's items that overlap the time from `from` to `to`. */
int index_visit(struct index *index, int level, int64_t from, int64_t to, item_visitor *visit,
                void *context, struct error *err);
