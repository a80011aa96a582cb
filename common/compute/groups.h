/* Numbers the distinct combinations of some keys, from 0. Use it from one thread at a time. */
#pragma once

#include "common/compute/selection.h"
#include "common/table/dictionary.h"

enum { MAX_GROUP_KEYS = 16 };

struct group_key {
    enum value_type type;
    struct dictionary dictionary; /* a text's word is its code here, whatever frame it came from */
    ARRAY(uint32_t) text_offsets;
    ARRAY(const char *) texts;
    int64_t box_min;
    uint64_t box_span; /* the last cell along it is for NULL */
};

/* Keys that lie close together find their group by position, in a box; others by a hash. Each of
 * the two is brought up to date only when it is used.
 * Start with it zeroed but for `key_count` and the keys' types. */
struct groups {
    size_t key_count, count;
    struct group_key keys[MAX_GROUP_KEYS];
    ARRAY(int64_t) words; /* for each group: a word for each key, and a bit for each that is NULL */
    uint32_t *box;        /* 1 more than a group's number, or 0 */
    size_t box_size, boxed;
    int64_t credit; /* rows pay for the making of a box */
    struct group_slot *slots;
    size_t slot_count, hashed;
};

/* Gives each chosen row's group, for keys that have been filled unless they are constant. */
const uint32_t *groups_number(struct groups *self, struct selection *rows,
                              const struct values *keys);
/* The keys of rows->count groups from `first` on, as groups_number() takes them. */
bool groups_recall(struct groups *self, size_t first, struct selection *rows, struct values *keys);
size_t groups_memory(const struct groups *self);
void groups_free(struct groups *self);

static inline struct value groups_value(const struct groups *self, size_t group, size_t key)
{
    const int64_t *words = self->words.items + group * (self->key_count + 1);
    const struct group_key *own = &self->keys[key];

    if (words[self->key_count] >> key & 1)
        return value_null();
    return own->type == VALUE_TEXT
               ? value_text(own->dictionary.texts.data + own->text_offsets.items[words[key]])
               : value_from_word(own->type, words[key]);
}
