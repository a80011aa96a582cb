/* The program or library that an address is in. Finding it takes no lock, and allocates nothing. */
#pragma once

#include <limits.h>
#include <stdint.h>

struct module {
    uintptr_t bias;      /* what the loader added to the file's addresses */
    uint32_t build;      /* the start of its build id; 0 if it has none */
    char path[PATH_MAX]; /* empty for an address that is in no module */
};

void module_find(struct module *module, const void *address);
