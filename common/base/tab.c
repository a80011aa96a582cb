#include "common/base/tab.h"

#include "common/base/number.h"

/* Bytes are taken ahead, so that most small charges touch nothing that threads share. */
#define STEP (16 * KIB)

thread_local struct tab *tab_at_work;

int tab_charge(struct tab *tab, enum good good, size_t amount, struct error *err)
{
    if (!tab || !tab->ration)
        return 0;
    if (tab->used[good] + amount > tab->taken[good]) {
        size_t more =
            tab->used[good] + amount - tab->taken[good] + (good_is_bytes(good) ? STEP : 0);

        if (ration_take(tab->ration, good, more, err) < 0)
            return -1;
        tab->taken[good] += more;
    }
    tab->used[good] += amount;
    return 0;
}

void tab_refund(struct tab *tab, enum good good, size_t amount)
{
    if (!tab || !tab->ration)
        return;
    tab->used[good] -= MIN(amount, tab->used[good]);

    size_t spare = tab->taken[good] - tab->used[good];
    if (!good_is_bytes(good) || spare > 4 * STEP) {
        ration_add(tab->ration, good, -(ptrdiff_t)spare);
        tab->taken[good] -= spare;
    }
}

struct tab tab_beside(const struct tab *tab)
{
    return (struct tab){.ration = tab ? tab->ration : NULL};
}

void tab_settle(struct tab *tab)
{
    for (enum good good = 0; good < GOOD_COUNT; good++)
        if (tab->taken[good])
            ration_add(tab->ration, good, -(ptrdiff_t)tab->taken[good]);
    *tab = tab_beside(tab);
}
