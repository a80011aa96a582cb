#include "common/base/array.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_ARRAY = 4 << 20 };

/* A large array is often used at random, and small pages would then miss the TLB every time. */
static void prefer_huge_pages(char *memory, size_t size)
{
    size_t before = (uintptr_t)memory % (size_t)getpagesize();

    madvise(memory - before, before + size, MADV_HUGEPAGE);
}

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = wanted > *capacity * 2 ? wanted : *capacity * 2;
    char *memory;

    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, grown, item_size);
    if (!memory)
        return false;
    if (grown * item_size >= HUGE_ARRAY)
        prefer_huge_pages(memory, grown * item_size);
    memset(memory + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}
