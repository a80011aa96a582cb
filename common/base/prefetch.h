/* Asks for memory that is about to be used, so that several misses of the cache overlap. */
#pragma once

#include <stddef.h>

enum { CACHE_LINE = 64 };

/* GCC takes a function that only prefetches to do nothing, and drops the call unless it is inline.
 */
#define PREFETCHES static inline __attribute__((always_inline))

PREFETCHES void prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
    if (size)
        __builtin_prefetch((const char *)start + size - 1);
}
