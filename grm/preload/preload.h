/* What the parts of the preload share. It is loaded into every process of a job, so it links none
 * of the libraries that it traces, and does nothing until one of them is called. */
#pragma once

#include "grm/trace/recorder.h"

#include <link.h>

#define EXPORT __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

typedef void any_function(void);

/* The definition of `name` that `caller` would have got without the preload; or NULL. */
any_function *find_next(const char *name, const void *caller);
/* The same, but for want of one it says so, and gives a function that returns -1. */
any_function *need_next(const char *name, const void *caller);
/* NULL for an address that is in no program or library. */
const struct link_map *module_of(const void *address);

/* Where a Fortran binding or another tool was called from, while that runs; or NULL. */
extern THREAD_LOCAL const void *first_caller;

enum { POINT_CACHE_BITS = 15 };

/* Entries are never reused, so that reading one needs no lock. */
extern struct cached_point {
    const void *_Atomic address;
    const char *name;
    uint32_t point;
} point_cache[];

uint32_t point_search(const char *name, const void *address, size_t slot);

/* The point for a call of that name, which must be static, that returns to `address`. Without a
 * name, the point for the function at `address`. */
static inline uint32_t point_at(const char *name, const void *address)
{
    size_t slot = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - POINT_CACHE_BITS);
    struct cached_point *entry = &point_cache[slot];

    return __builtin_expect(atomic_load_explicit(&entry->address, memory_order_acquire) ==
                                    address &&
                                entry->name == name,
                            1)
               ? entry->point
               : point_search(name, address, slot);
}
