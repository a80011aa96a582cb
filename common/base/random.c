#include "common/base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

uint64_t random_number(void)
{
    uint64_t number;

    arc4random_buf(&number, sizeof number);
    return number;
}

void random_token(char token[RANDOM_TOKEN_SIZE])
{
    snprintf(token, RANDOM_TOKEN_SIZE, "%016" PRIx64 "%016" PRIx64, random_number(),
             random_number());
}

int64_t random_positive(void)
{
    return (int64_t)(random_number() >> 1 | 1);
}
