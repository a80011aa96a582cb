/* A hash map from bytes to records that never move. A zeroed map is empty. */
#pragma once

#include <stddef.h>

struct map {
    struct map_entry **buckets, *first, *last;
    size_t count, bucket_count;
};

void *map_find(const struct map *map, const void *key, size_t key_size);
/* Finds the record, or adds a zeroed one. NULL if memory ran out. */
void *map_obtain(struct map *map, const void *key, size_t key_size, size_t record_size);
void map_remove(struct map *map, void *record);
/* Leaves the map empty, and ready for use. */
void map_free(struct map *map);

/* Walks the records in the order they were added. */
void *map_first(const struct map *map);
void *map_next(const void *record);

/* The body may remove the present record. */
#define MAP_EACH(type, name, map) \
    for (typeof(type) *name = map_first(map), *name##_next = NULL; \
         (name) && (name##_next = map_next(name), 1); (name) = name##_next)
