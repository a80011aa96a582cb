/* Small things about integers. */
#pragma once

#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Folds `value` into a running hash. Hashes made by it are stored, so it must never change. */
static inline uint64_t number_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 29;
}

/* Reads all of `text`, but for blanks around it, as a decimal number from `low` to `high`. */
bool number_parse(const char *text, int64_t low, int64_t high, int64_t *number);
