#include "common/compute/groups.h"

#include "common/base/number.h"
#include "common/table/vectorized.h"

enum {
    MAX_BOX = 1 << 23,
    FREE_BOX = 1 << 16,
    CELLS_PER_ROW = 32,
    CACHED_BOX = 1 << 16,
    MANY_TEXTS = 4096,
    LOOK_AHEAD = 16
};

struct group_slot {
    uint32_t hash, number; /* as in the box */
};

static size_t width_of(const struct groups *self)
{
    return self->key_count + 1;
}

static int64_t code_of(struct group_key *key, struct dictionary_probe probe)
{
    int64_t code = dictionary_find(&key->dictionary, probe);

    return code >= 0 ? code
           : ARRAY_PUSH(key->text_offsets, (uint32_t)key->dictionary.texts.size)
               ? dictionary_add(&key->dictionary, probe)
               : -1;
}

/* Without `words`, it takes the texts in turn. A NULL gets some text's code. */
static bool find_codes(struct group_key *key, const char *const *texts, const int64_t *words,
                       size_t count, int64_t *codes)
{
    struct dictionary_probe probes[LOOK_AHEAD] = {0};

    for (size_t i = 0; i < count + LOOK_AHEAD; i++) {
        struct dictionary_probe *probe = &probes[i % LOOK_AHEAD];

        if (i >= LOOK_AHEAD && (codes[i - LOOK_AHEAD] = code_of(key, *probe)) < 0)
            return false;
        if (i < count)
            *probe = dictionary_probe(&key->dictionary, texts[words ? (size_t)words[i] : i]);
    }
    return true;
}

/* It looks up each text, or each row's if those are fewer. */
static bool recode(struct group_key *key, struct selection *rows, struct values *values)
{
    size_t text_count = (size_t)values->max + 1, count = rows->count;
    int64_t *out = selection_room(rows).words,
            *codes = text_count < count ? selection_room(rows).words : out;

    if (!out || !codes ||
        !find_codes(key, values->texts, codes == out ? values->words : NULL, MIN(text_count, count),
                    codes))
        return selection_lacks_memory(rows);
    if (text_count < count)
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            out[i] = codes[values->words[i]];
    values->words = out;
    values->min = 0;
    values->max = (int64_t)key->dictionary.count - 1;
    return true;
}

/* Leaves words that are equal exactly when the values are. */
static bool normalise(struct group_key *key, struct selection *rows, struct values *values)
{
    int64_t minus_zero = word_from_real(-0.0), *out;

    if (!selection_fill(rows, values))
        return false;
    if (key->type == VALUE_TEXT) /* without texts, all are NULL */
        return !values->texts || recode(key, rows, values);
    if (key->type != VALUE_REAL || values->min > minus_zero || values->max < minus_zero)
        return true;
    if (!(out = selection_room(rows).words))
        return false;
    for (size_t i = 0; i < rows->count; i++)
        out[i] = values->words[i] == minus_zero ? 0 : values->words[i];
    values->words = out;
    values->max = MAX(values->max, 0);
    return true;
}

/* Writes the row's keys just past the last group, where they do not count yet. */
static inline int64_t *stage(struct groups *self, const struct values *keys, size_t row)
{
    int64_t *words = self->words.items + self->count * width_of(self), nulls = 0;

    for (size_t k = 0; k < self->key_count; k++) {
        bool is_null = keys[k].present && !keys[k].present[row];

        words[k] = is_null ? 0 : keys[k].words[row];
        nulls |= (int64_t)is_null << k;
    }
    words[self->key_count] = nulls;
    return words;
}

static bool box_holds(const struct groups *self, const struct values *keys)
{
    for (size_t k = 0; self->box && k < self->key_count; k++)
        if (keys[k].min < self->keys[k].box_min ||
            (uint64_t)keys[k].max - (uint64_t)self->keys[k].box_min >= self->keys[k].box_span - 1)
            return false;
    return self->box;
}

/* It is made a little larger than this frame needs, for the sake of the next. */
static bool move_box(struct groups *self, const struct values *keys)
{
    uint64_t spans[MAX_GROUP_KEYS], size = 1;

    for (size_t k = 0; k < self->key_count; k++) {
        uint64_t range = (uint64_t)keys[k].max - (uint64_t)keys[k].min;
        bool grows = self->keys[k].type == VALUE_TEXT && range > MANY_TEXTS;

        if (range > MAX_BOX || keys[k].min < INT64_MIN + MAX_BOX ||
            (size *= spans[k] = range + (grows ? range : range / 8) + 2) > MAX_BOX)
            return false;
    }

    int64_t cost = (int64_t)(size / CELLS_PER_ROW + self->count);
    uint32_t *box = NULL;
    if (cost > self->credit + FREE_BOX / CELLS_PER_ROW ||
        !array_grow(&box, &(size_t){0}, size, sizeof *box))
        return false;
    free(self->box);
    self->box = box;
    self->box_size = size;
    self->boxed = 0;
    self->credit -= cost;
    for (size_t k = 0; k < self->key_count; k++) {
        self->keys[k].box_min = keys[k].min - (keys[k].max - keys[k].min) / 16;
        self->keys[k].box_span = spans[k];
    }
    return true;
}

static void enter_in_box(struct groups *self, size_t group)
{
    const int64_t *words = self->words.items + group * width_of(self);
    uint64_t cell = 0;

    for (size_t k = 0; k < self->key_count; k++) {
        uint64_t last = self->keys[k].box_span - 1,
                 at = (uint64_t)words[k] - (uint64_t)self->keys[k].box_min;
        bool is_null = words[self->key_count] >> k & 1;

        if (!is_null && at >= last)
            return;
        cell = cell * (last + 1) + (is_null ? last : at);
    }
    self->box[cell] = (uint32_t)group + 1;
}

VECTORIZED static void add_to_cells(uint32_t *restrict cells, const int64_t *words,
                                    const uint8_t *present, size_t count, uint32_t min,
                                    uint32_t span, bool is_first)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t at = (uint32_t)words[i] - min;

        cells[i] = (is_first ? 0 : cells[i] * span) + (!present || present[i] ? at : span - 1);
    }
}

static void number_by_box(struct groups *self, const struct values *keys, size_t count,
                          uint32_t *restrict numbers)
{
    uint32_t *restrict box = self->box;
    size_t fetched = self->box_size > CACHED_BOX ? count - MIN(count, 2 * LOOK_AHEAD) : 0;

    for (; self->boxed < self->count; self->boxed++)
        enter_in_box(self, self->boxed);
    for (size_t k = 0; k < self->key_count; k++)
        add_to_cells(numbers, keys[k].words, keys[k].present, count,
                     (uint32_t)self->keys[k].box_min, (uint32_t)self->keys[k].box_span, k == 0);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t found = box[numbers[i]];

        if (i < fetched)
            __builtin_prefetch(&box[numbers[i + 2 * LOOK_AHEAD]]);
        if (__builtin_expect(!found, 0)) {
            stage(self, keys, i);
            found = box[numbers[i]] = (uint32_t)++self->count;
        }
        numbers[i] = found - 1;
    }
    self->boxed = self->count;
}

static inline uint32_t add_to_hash(uint32_t hash, int64_t word)
{
    uint64_t mixed = ((uint64_t)word + hash) * UINT64_C(0x9e3779b97f4a7c15);

    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93) >> 32);
}

VECTORIZED static void add_to_hashes(uint32_t *restrict hashes, const int64_t *words,
                                     const uint8_t *present, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hashes[i] = add_to_hash(hashes[i], words[i] & (present ? -(int64_t)present[i] : -1));
}

static void place(struct groups *self, struct group_slot slot)
{
    size_t at = slot.hash & (self->slot_count - 1);

    while (self->slots[at].number)
        at = (at + 1) & (self->slot_count - 1);
    self->slots[at] = slot;
}

static bool prepare_slots(struct groups *self, size_t coming)
{
    size_t old_count = self->slot_count, count = MAX(old_count, 64);
    struct group_slot *old = self->slots;

    while (count < 2 * (self->count + coming))
        count *= 4;
    if (count > old_count) {
        struct group_slot *slots = NULL;

        if (!array_grow(&slots, &(size_t){0}, count, sizeof *slots))
            return false;
        self->slots = slots;
        self->slot_count = count;
        for (size_t i = 0; i < old_count; i++)
            if (old[i].number)
                place(self, old[i]);
        free(old);
    }
    for (; self->hashed < self->count; self->hashed++) {
        struct group_slot slot = {0, (uint32_t)self->hashed + 1};

        for (size_t k = 0; k < self->key_count; k++)
            slot.hash =
                add_to_hash(slot.hash, self->words.items[self->hashed * width_of(self) + k]);
        place(self, slot);
    }
    return true;
}

static inline bool has_words(const struct groups *self, uint32_t group, const int64_t *words)
{
    const int64_t *own = self->words.items + group * width_of(self);
    int64_t difference = 0;

    for (size_t k = 0; k < width_of(self); k++)
        difference |= own[k] ^ words[k];
    return !difference;
}

/* A slot is asked for well ahead, and the group that it names half as far. */
static void number_by_hash(struct groups *self, const struct values *keys, size_t count,
                           uint32_t *restrict numbers)
{
    struct group_slot *slots = self->slots;
    size_t mask = self->slot_count - 1;

    memset(numbers, 0, count * sizeof *numbers);
    for (size_t k = 0; k < self->key_count; k++)
        add_to_hashes(numbers, keys[k].words, keys[k].present, count);
    for (size_t i = 0; i < count; i++) {
        const int64_t *words = stage(self, keys, i);
        size_t at = numbers[i] & mask;

        if (i + LOOK_AHEAD < count) {
            uint32_t soon = slots[numbers[i + LOOK_AHEAD / 2] & mask].number;

            __builtin_prefetch(&slots[numbers[i + LOOK_AHEAD] & mask]);
            __builtin_prefetch(self->words.items + (soon - !!soon) * width_of(self));
        }
        while (slots[at].number &&
               (slots[at].hash != numbers[i] || !has_words(self, slots[at].number - 1, words)))
            at = (at + 1) & mask;
        if (!slots[at].number)
            slots[at] = (struct group_slot){numbers[i], (uint32_t)++self->count};
        numbers[i] = slots[at].number - 1;
    }
    self->hashed = self->count;
}

const uint32_t *groups_number(struct groups *self, struct selection *rows,
                              const struct values *keys)
{
    uint32_t *numbers = (uint32_t *)selection_room(rows).words;
    struct values own[MAX_GROUP_KEYS];

    memcpy(own, keys, self->key_count * sizeof *own);
    for (size_t k = 0; k < self->key_count; k++)
        if (!normalise(&self->keys[k], rows, &own[k]))
            return NULL;
    self->credit += (int64_t)rows->count;

    bool is_boxed = self->key_count && (box_holds(self, own) || move_box(self, own));
    if (!numbers || !ARRAY_RESERVE(self->words, (self->count + rows->count) * width_of(self)) ||
        (!is_boxed && !prepare_slots(self, rows->count))) {
        selection_lacks_memory(rows);
        return NULL;
    }
    (is_boxed ? number_by_box : number_by_hash)(self, own, rows->count, numbers);
    return numbers;
}

static bool list_texts(struct group_key *key)
{
    if (!ARRAY_RESERVE(key->texts, key->text_offsets.count))
        return false;
    for (; key->texts.count < key->text_offsets.count; key->texts.count++)
        key->texts.items[key->texts.count] =
            key->dictionary.texts.data + key->text_offsets.items[key->texts.count];
    return true;
}

bool groups_recall(struct groups *self, size_t first, struct selection *rows, struct values *keys)
{
    for (size_t k = 0; k < self->key_count; k++) {
        const int64_t *words = self->words.items + first * width_of(self);
        struct room room = selection_room(rows);
        int64_t min = INT64_MAX, max = INT64_MIN;

        if (!room.words || !list_texts(&self->keys[k]))
            return selection_lacks_memory(rows);
        for (size_t i = 0; i < rows->count; i++, words += width_of(self)) {
            room.words[i] = words[k];
            if ((room.present[i] = !(words[self->key_count] >> k & 1))) {
                min = MIN(min, words[k]);
                max = MAX(max, words[k]);
            }
        }
        keys[k] =
            (struct values){room.words,          room.present, min > max ? 0 : min,
                            min > max ? 0 : max, true,         .texts = self->keys[k].texts.items};
    }
    return true;
}

size_t groups_memory(const struct groups *self)
{
    size_t size = self->words.capacity * sizeof *self->words.items +
                  self->box_size * sizeof *self->box + self->slot_count * sizeof *self->slots;

    for (const struct group_key *key = self->keys; key < self->keys + self->key_count; key++)
        size += key->dictionary.texts.capacity +
                key->dictionary.slot_count * sizeof *key->dictionary.slots;
    return size;
}

void groups_free(struct groups *self)
{
    for (struct group_key *key = self->keys; key < self->keys + self->key_count; key++) {
        dictionary_free(&key->dictionary);
        free(key->text_offsets.items);
        free((void *)key->texts.items);
    }
    free(self->words.items);
    free(self->box);
    free(self->slots);
}
