/* Shows a space's state as rows: one of grid.Space, by which clients find it, and its oldest tuples
 * in grid.Tuple. */
#pragma once

#include "grid/link/board.h"
#include "grid/space/shelves.h"

struct window {
    struct shelves *shelves;
    const char *name;
    int64_t address, shown;
    bool is_stale;
    struct board space, tuples[2], *filling;
};

void window_init(struct window *window, const struct member *member, const char *name,
                 int64_t address, struct shelves *shelves);
/* Call it often, between transactions. It does nothing unless that is due. */
int window_refresh(struct window *window, int waiting, struct error *err);
void window_close(struct window *window);
