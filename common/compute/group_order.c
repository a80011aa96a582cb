#include "common/compute/group_order.h"

#include "common/base/number.h"

struct sorting {
    size_t count;
    uint32_t *order, *spare;
    uint64_t *words; /* of each group, for the key whose turn it is */
};

static int compare_texts(const void *a, const void *b, void *context)
{
    const struct group_key *key = context;
    const char *texts = key->dictionary.texts.data;

    return strcmp(texts + key->text_offsets.items[*(const uint32_t *)a],
                  texts + key->text_offsets.items[*(const uint32_t *)b]);
}

/* Gives each code's place among the texts, which the caller frees. */
static uint32_t *rank_texts(const struct group_key *key)
{
    size_t count = key->dictionary.count;
    uint32_t *places = calloc(2 * count + 1, sizeof *places), *codes = places + count;

    for (uint32_t code = 0; places && code < count; code++)
        codes[code] = code;
    if (places)
        qsort_r(codes, count, sizeof *codes, compare_texts, (void *)key);
    for (uint32_t place = 0; places && place < count; place++)
        places[codes[place]] = place;
    return places;
}

static void sort_by_byte(struct sorting *self, unsigned shift)
{
    size_t starts[UINT8_MAX + 2] = {0};
    uint32_t *sorted = self->spare;

    for (size_t i = 0; i < self->count; i++)
        starts[(uint8_t)(self->words[i] >> shift) + 1]++;
    for (size_t byte = 0; byte < UINT8_MAX; byte++)
        starts[byte + 1] += starts[byte];
    for (size_t i = 0; i < self->count; i++)
        sorted[starts[(uint8_t)(self->words[self->order[i]] >> shift)]++] = self->order[i];
    self->spare = self->order;
    self->order = sorted;
}

/* It is stable, and passes by the bytes that all words have in common. */
static void sort_by_words(struct sorting *self)
{
    uint64_t differing = 0;

    for (size_t i = 0; i < self->count; i++)
        differing |= self->words[i] ^ self->words[0];
    for (unsigned shift = 0; shift < 64; shift += 8)
        if ((uint8_t)(differing >> shift))
            sort_by_byte(self, shift);
}

static bool sort_by_key(struct sorting *self, const struct groups *groups, size_t key)
{
    size_t width = groups->key_count + 1;
    uint32_t *places = rank_texts(&groups->keys[key]);

    if (!places)
        return false;
    for (size_t i = 0; i < self->count; i++) {
        int64_t word = groups->words.items[i * width + key];

        self->words[i] = groups->keys[key].type == VALUE_TEXT
                             ? places[word]
                             : (uint64_t)word ^ (uint64_t)INT64_MIN;
    }
    sort_by_words(self);
    for (size_t i = 0; i < self->count; i++)
        self->words[i] = !(groups->words.items[i * width + groups->key_count] >> key & 1);
    sort_by_words(self);
    free(places);
    return true;
}

uint32_t *groups_in_order(const struct groups *groups)
{
    size_t room = groups->count + 1;
    struct sorting self = {groups->count, calloc(room, sizeof *self.order),
                           calloc(room, sizeof *self.spare), calloc(room, sizeof *self.words)};
    bool is_sorted = self.order && self.spare && self.words;

    for (uint32_t i = 0; is_sorted && i < self.count; i++)
        self.order[i] = i;
    for (size_t key = groups->key_count; is_sorted && key--;)
        is_sorted = sort_by_key(&self, groups, key);
    free(self.spare);
    free(self.words);
    if (!is_sorted)
        free(self.order);
    return is_sorted ? self.order : NULL;
}
