/* Numbers the distinct texts of one column from 0, and keeps them as a frame stores them. It
 * allocates only to grow, since it is filled and emptied for every frame. */
#pragma once

#include "common/base/buffer.h"

#include <stdint.h>

struct dictionary_slot {
    uint32_t hash, code, offset, size; /* a size of 0 marks a free slot */
};

/* Start with it zeroed. */
struct dictionary {
    struct buffer texts; /* each ends with a zero byte */
    struct dictionary_slot *slots;
    size_t count, slot_count;
};

struct dictionary_probe {
    const char *text;
    size_t size; /* with the zero byte */
    uint32_t hash;
};

/* It also asks for the memory that a search will need, so a large dictionary is best probed ahead.
 */
struct dictionary_probe dictionary_probe(const struct dictionary *dictionary, const char *text);
/* The text's code, or -1 if it has none. */
int64_t dictionary_find(const struct dictionary *dictionary, struct dictionary_probe probe);
/* For a text that it lacks. Returns the new code, or -1 without memory. */
int64_t dictionary_add(struct dictionary *dictionary, struct dictionary_probe probe);
void dictionary_clear(struct dictionary *dictionary);
void dictionary_free(struct dictionary *dictionary);
