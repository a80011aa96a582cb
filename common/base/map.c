#include "common/base/map.h"

#include "common/base/array.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* One allocation: this header, the record, then the key. */
struct map_entry {
    struct map_entry *chain, *previous, *next;
    uint64_t hash;
    const char *key;
    size_t key_size;
    alignas(max_align_t) char record[];
};

static struct map_entry *entry_of(const void *record)
{
    return (struct map_entry *)((char *)record - offsetof(struct map_entry, record));
}

static struct map_entry **bucket_of(const struct map *map, uint64_t hash)
{
    return &map->buckets[hash & (map->bucket_count - 1)];
}

static void *find_hashed(const struct map *map, uint64_t hash, const void *key, size_t key_size)
{
    if (!map->buckets)
        return NULL;
    for (struct map_entry *entry = *bucket_of(map, hash); entry; entry = entry->chain)
        if (entry->hash == hash && entry->key_size == key_size &&
            !memcmp(entry->key, key, key_size))
            return entry->record;
    return NULL;
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
    return find_hashed(map, XXH3_64bits(key, key_size), key, key_size);
}

static void chain(struct map *map, struct map_entry *entry)
{
    struct map_entry **bucket = bucket_of(map, entry->hash);

    entry->chain = *bucket;
    *bucket = entry;
}

static bool grow(struct map *map)
{
    size_t count = map->bucket_count ? map->bucket_count * 2 : 8;
    struct map_entry **buckets = NULL;

    if (!array_grow((void *)&buckets, &(size_t){0}, count, sizeof(struct map_entry *)))
        return false;
    free(map->buckets);
    map->buckets = buckets;
    map->bucket_count = count;
    for (struct map_entry *entry = map->first; entry; entry = entry->next)
        chain(map, entry);
    return true;
}

void *map_obtain(struct map *map, const void *key, size_t key_size, size_t record_size)
{
    uint64_t hash = XXH3_64bits(key, key_size);
    void *found = find_hashed(map, hash, key, key_size);

    if (found)
        return found;
    if (map->count == map->bucket_count && !grow(map))
        return NULL;

    struct map_entry *entry = malloc(sizeof *entry + record_size + key_size);
    if (!entry)
        return NULL;
    *entry = (struct map_entry){.previous = map->last, .hash = hash, .key_size = key_size};
    memset(entry->record, 0, record_size);
    entry->key = memcpy(entry->record + record_size, key, key_size);
    *(map->last ? &map->last->next : &map->first) = entry;
    map->last = entry;
    map->count++;
    chain(map, entry);
    return entry->record;
}

void map_remove(struct map *map, void *record)
{
    struct map_entry *entry = entry_of(record);
    struct map_entry **link = bucket_of(map, entry->hash);

    while (*link != entry)
        link = &(*link)->chain;
    *link = entry->chain;
    *(entry->previous ? &entry->previous->next : &map->first) = entry->next;
    *(entry->next ? &entry->next->previous : &map->last) = entry->previous;
    map->count--;
    free(entry);
}

void map_free(struct map *map)
{
    for (struct map_entry *entry = map->first, *next; entry; entry = next) {
        next = entry->next;
        free(entry);
    }
    free(map->buckets);
    *map = (struct map){0};
}

void *map_first(const struct map *map)
{
    return map->first ? map->first->record : NULL;
}

void *map_next(const void *record)
{
    struct map_entry *next = entry_of(record)->next;

    return next ? next->record : NULL;
}
