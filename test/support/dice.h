/* Seeded randomness for property tests. $SEED changes the cases, and $ROUNDS multiplies them. */
#pragma once

#include "common/base/array.h"

#include <stdint.h>

/* Starts the sequence again, and returns how many cases to try. */
int dice_start(int usual_cases);
uint64_t dice_word(void);

/* From 0 up to, but not including, `limit`. */
static inline size_t dice_below(size_t limit)
{
    return limit ? dice_word() % limit : 0;
}

static inline bool dice_one_in(size_t count)
{
    return dice_below(count) == 0;
}

#define DICE_PICK(choices) ((choices)[dice_below(COUNT_OF(choices))])
