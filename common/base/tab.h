/* What one query has taken from its user's ration, to be given back all at once. Use a tab from one
 * thread at a time. */
#pragma once

#include "common/base/ration.h"

/* Start with it zeroed but for `ration`. Without one, nothing is refused. */
struct tab {
    struct ration *ration;
    size_t used[GOOD_COUNT], taken[GOOD_COUNT];
};

/* The query that this thread works for, if any. SQLite's allocator can be told in no other way. */
extern thread_local struct tab *tab_at_work;

/* These accept NULL. */
int tab_charge(struct tab *tab, enum good good, size_t amount, struct error *err);
void tab_refund(struct tab *tab, enum good good, size_t amount);
/* Another of the same user's, for work on another thread. */
struct tab tab_beside(const struct tab *tab);

void tab_settle(struct tab *tab);
