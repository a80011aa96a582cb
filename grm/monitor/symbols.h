/* Finds the function and the line of source for an address in a program or a library. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/map.h"

#include <stdint.h>
#include <sys/types.h>

/* A zeroed one is ready. Each module stays open, so it may be rebuilt while the job runs. */
struct symbols {
    struct map modules;
};

struct code_address {
    pid_t pid; /* of a process that has the module loaded */
    const char *module;
    uint32_t build;
    uint64_t address;
};

/* Whatever is not known is empty, or 0. */
struct code_place {
    struct buffer function; /* as the programmer would write it */
    struct buffer path;
    size_t file_start; /* where in `path` the name starts that the compiler was given */
    int line;
};

/* Fills a zeroed place. */
void symbols_find(struct symbols *symbols, struct code_address at, struct code_place *place);

static inline void code_place_free(struct code_place *place)
{
    buffer_free(&place->function);
    buffer_free(&place->path);
}
