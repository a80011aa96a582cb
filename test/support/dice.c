#include "test/support/dice.h"

#include "common/base/number.h"

#include <stdio.h>

static uint64_t seed, throws;

static int64_t setting(const char *name)
{
    const char *text = getenv(name);
    int64_t number;

    return text && number_parse(text, 0, INT64_MAX, &number) ? number : 1;
}

int dice_start(int usual_cases)
{
    seed = (uint64_t)setting("SEED");
    throws = 0;
    printf("# SEED=%llu\n", (unsigned long long)seed);
    return usual_cases * (int)setting("ROUNDS");
}

uint64_t dice_word(void)
{
    return number_mix(number_mix(0, seed), throws++);
}
