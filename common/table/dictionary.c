#include "common/table/dictionary.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Few slots are taken, because a second probe is a branch that the processor cannot predict. */
enum { LEAST_SLOTS = 8, SLOTS_PER_TEXT = 4 };

static struct dictionary_slot *slot_at(const struct dictionary *dictionary, size_t position)
{
    return &dictionary->slots[position & (dictionary->slot_count - 1)];
}

int64_t dictionary_find(const struct dictionary *dictionary, const char *text)
{
    if (!dictionary->count)
        return -1;
    if (dictionary->count == 1)
        return strcmp(dictionary->texts.data, text) ? -1 : 0;

    size_t size = strlen(text) + 1;
    uint32_t hash = (uint32_t)XXH3_64bits(text, size);
    const struct dictionary_slot *slot;
    for (size_t position = hash; (slot = slot_at(dictionary, position))->size; position++)
        if (slot->hash == hash && slot->size == size &&
            !memcmp(dictionary->texts.data + slot->offset, text, size))
            return slot->code;
    return -1;
}

static void place(struct dictionary *dictionary, struct dictionary_slot slot)
{
    size_t position = slot.hash;

    while (slot_at(dictionary, position)->size)
        position++;
    *slot_at(dictionary, position) = slot;
}

static bool grow(struct dictionary *dictionary)
{
    size_t old_count = dictionary->slot_count, count = old_count ? old_count * 2 : LEAST_SLOTS;
    struct dictionary_slot *old = dictionary->slots, *slots = calloc(count, sizeof *slots);

    if (!slots)
        return false;
    dictionary->slots = slots;
    dictionary->slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].size)
            place(dictionary, old[i]);
    free(old);
    return true;
}

int64_t dictionary_add(struct dictionary *dictionary, const char *text)
{
    size_t size = strlen(text) + 1, offset = dictionary->texts.size;

    if (dictionary->count * SLOTS_PER_TEXT >= dictionary->slot_count && !grow(dictionary))
        return -1;
    buffer_append(&dictionary->texts, text, size);
    if (dictionary->texts.failed) {
        dictionary->texts.failed = false;
        return -1;
    }
    place(dictionary,
          (struct dictionary_slot){(uint32_t)XXH3_64bits(text, size), (uint32_t)dictionary->count,
                                   (uint32_t)offset, (uint32_t)size});
    return (int64_t)dictionary->count++;
}

/* Slots that one large frame needed are not wiped again for every small one. */
void dictionary_clear(struct dictionary *dictionary)
{
    if (dictionary->slot_count > (dictionary->count + LEAST_SLOTS) * SLOTS_PER_TEXT * 8) {
        dictionary_free(dictionary);
    } else if (dictionary->count) {
        memset(dictionary->slots, 0, dictionary->slot_count * sizeof *dictionary->slots);
        buffer_clear(&dictionary->texts);
        dictionary->count = 0;
    }
}

void dictionary_free(struct dictionary *dictionary)
{
    buffer_free(&dictionary->texts);
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
