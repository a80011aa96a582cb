#include "common/table/dictionary.h"

#include "common/base/array.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Few slots are taken, because a second probe is a branch that the processor cannot predict. Beyond
 * the cache, the memory costs more. */
enum { LEAST_SLOTS = 8, CACHED_SLOTS = 1 << 15, SLOTS_PER_TEXT = 4, SLOTS_PER_FAR_TEXT = 2 };

static struct dictionary_slot *slot_at(const struct dictionary *dictionary, size_t position)
{
    return &dictionary->slots[position & (dictionary->slot_count - 1)];
}

struct dictionary_probe dictionary_probe(const struct dictionary *dictionary, const char *text)
{
    size_t size = strlen(text) + 1;
    struct dictionary_probe probe = {text, size, (uint32_t)XXH3_64bits(text, size)};

    if (dictionary->slot_count > CACHED_SLOTS)
        __builtin_prefetch(slot_at(dictionary, probe.hash));
    return probe;
}

int64_t dictionary_find(const struct dictionary *dictionary, struct dictionary_probe probe)
{
    const struct dictionary_slot *slot;

    for (size_t position = probe.hash;
         dictionary->count && (slot = slot_at(dictionary, position))->size; position++)
        if (slot->hash == probe.hash && slot->size == probe.size &&
            !memcmp(dictionary->texts.data + slot->offset, probe.text, probe.size))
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
    struct dictionary_slot *old = dictionary->slots, *slots = NULL;

    if (!array_grow(&slots, &(size_t){0}, count, sizeof *slots))
        return false;
    dictionary->slots = slots;
    dictionary->slot_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].size)
            place(dictionary, old[i]);
    free(old);
    return true;
}

int64_t dictionary_add(struct dictionary *dictionary, struct dictionary_probe probe)
{
    size_t offset = dictionary->texts.size, slots = dictionary->slot_count;

    if (dictionary->count * (slots < CACHED_SLOTS ? SLOTS_PER_TEXT : SLOTS_PER_FAR_TEXT) >= slots &&
        !grow(dictionary))
        return -1;
    buffer_append(&dictionary->texts, probe.text, probe.size);
    if (dictionary->texts.failed) {
        dictionary->texts.failed = false;
        return -1;
    }
    place(dictionary, (struct dictionary_slot){probe.hash, (uint32_t)dictionary->count,
                                               (uint32_t)offset, (uint32_t)probe.size});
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
