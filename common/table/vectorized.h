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

void fill_words(int64_t *words, size_t count, int64_t word);
/* Each mark is 0 or 1. */
size_t count_marks(const uint8_t *marks, size_t count);
