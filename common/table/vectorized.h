/* Marks a loop to be compiled for several instruction sets, of which the best is chosen at run
 * time. On arm64, NEON is always there. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

/* A function that is marked so cannot be hidden, so shared ones are static. */
VECTORIZED static inline void fill_words(int64_t *words, size_t count, int64_t word)
{
    for (size_t i = 0; i < count; i++)
        words[i] = word;
}

/* Each mark is 0 or 1. Bytes are added as bytes for as long as they cannot overflow. */
VECTORIZED static inline size_t count_marks(const uint8_t *marks, size_t count)
{
    size_t sum = 0, i = 0;

    for (; i + 192 <= count; i += 192) {
        uint8_t part = 0;

        for (size_t k = 0; k < 192; k++)
            part += marks[i + k];
        sum += part;
    }
    while (i < count)
        sum += marks[i++];
    return sum;
}
