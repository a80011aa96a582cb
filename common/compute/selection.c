#include "common/compute/selection.h"

#include "common/base/number.h"
#include "common/table/vectorized.h"

typedef uint16_t eight_rows __attribute__((vector_size(16), aligned(2)));

/* For each byte, which of its bits are set. */
static eight_rows set_bits[256];

__attribute__((constructor)) static void list_set_bits(void)
{
    for (unsigned byte = 0; byte < COUNT_OF(set_bits); byte++)
        for (unsigned bit = 0, count = 0; bit < 8; bit++)
            if (byte >> bit & 1)
                set_bits[byte][count++] = (uint16_t)bit;
}

/* Both arrays go on to a multiple of 8, and the marks there are 0. */
VECTORIZED static void list_marked(uint16_t *list, const uint8_t *marks, size_t rows)
{
    for (size_t row = 0; row < rows; row += 8) {
        uint64_t eight;

        memcpy(&eight, marks + row, sizeof eight);

        unsigned byte = (unsigned)(eight * UINT64_C(0x0102040810204080) >> 56);
        eight_rows found = set_bits[byte] + (uint16_t)row;
        memcpy(list, &found, sizeof found);
        list += __builtin_popcount(byte);
    }
}

bool selection_load(struct selection *self, struct frame *frame, const struct table *table,
                    const struct condition *where)
{
    self->rooms.count = 0;
    if (!ARRAY_RESERVE(self->marks, frame->rows + 8) || !ARRAY_RESERVE(self->list, frame->rows + 8))
        return selection_lacks_memory(self);
    if (batch_load(&self->batch, frame, table, &self->failure) < 0)
        return false;

    int verdict = condition_apply(where, &self->batch, self->marks.items, &self->failure);
    self->form = verdict == VERDICT_SOME_ROWS ? CHOSEN_BY_MARKS : ALL_CHOSEN;
    self->count = verdict == VERDICT_SOME_ROWS  ? count_marks(self->marks.items, frame->rows)
                  : verdict == VERDICT_ALL_ROWS ? frame->rows
                                                : 0;
    return verdict >= 0;
}

const uint16_t *selection_rows(struct selection *self)
{
    if (self->form == CHOSEN_BY_MARKS) {
        memset(self->marks.items + self->batch.rows, 0, 8);
        list_marked(self->list.items, self->marks.items, self->batch.rows);
        self->form = CHOSEN_BY_LIST;
    }
    return self->form == ALL_CHOSEN ? NULL : self->list.items;
}

VECTORIZED static void mark_true(uint8_t *restrict marks, const int64_t *words,
                                 const uint8_t *present, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = (words[i] != 0) & (present ? present[i] : 1);
}

void selection_narrow(struct selection *self, const struct values *truth)
{
    bool is_listed = selection_rows(self);
    size_t kept = 0;

    mark_true(self->marks.items, truth->words, truth->present, self->count);
    for (size_t i = 0; is_listed && i < self->count; i++) {
        self->list.items[kept] = self->list.items[i];
        kept += self->marks.items[i];
    }
    self->count = is_listed ? kept : count_marks(self->marks.items, self->count);
    self->form = is_listed ? CHOSEN_BY_LIST : CHOSEN_BY_MARKS;
    self->rooms.count = 0;
}

struct room selection_room(struct selection *self)
{
    struct room *room = ARRAY_RESERVE(self->rooms, self->rooms.count + 1)
                            ? &self->rooms.items[self->rooms.count++]
                            : &(struct room){.capacity = SIZE_MAX};

    if (room->capacity <= self->count) {
        size_t capacity = roundup(self->count + self->count / 8 + 1, 64);

        free(room->words);
        room->words = aligned_alloc(64, capacity * (sizeof *room->words + sizeof *room->present));
        room->present = room->words ? (uint8_t *)(room->words + capacity) : NULL;
        room->capacity = room->words ? capacity : 0;
    }
    if (!room->words)
        selection_lacks_memory(self);
    return *room;
}

struct values selection_column(const struct selection *self, size_t column)
{
    const struct batch_slot *slot = &self->batch.slots.items[column];
    const struct frame_column *source = slot->source;

    if (!frame_column_has_values(source))
        return (struct values){.may_be_null = true, .column = slot};

    bool has_nulls = frame_column_has_nulls(source);
    bool is_constant = source->min == source->max && !has_nulls && source->type != VALUE_TEXT;
    return (struct values){.min = source->min,
                           .max = source->max,
                           .may_be_null = has_nulls,
                           .column = is_constant ? NULL : slot};
}

static void gather_words(int64_t *restrict to, const int64_t *from, const uint16_t *rows,
                         size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        to[i] = from[rows[i]];
}

static bool fill_from_column(struct selection *self, struct values *values)
{
    const struct vector *vector = batch_column(
        &self->batch, (size_t)(values->column - self->batch.slots.items), &self->failure);
    const uint16_t *rows = selection_rows(self);
    struct room room;

    if (!vector)
        return false;
    values->texts = vector->texts.count ? vector->texts.items : NULL;
    values->words = vector->words;
    values->present = values->may_be_null ? vector->present : NULL;
    if (!rows)
        return true;
    if (!(room = selection_room(self)).words)
        return false;
    gather_words(room.words, vector->words, rows, self->count);
    for (size_t i = 0; values->present && i < self->count; i++)
        room.present[i] = vector->present[rows[i]];
    values->may_be_null = values->present && memchr(room.present, 0, self->count);
    values->words = room.words;
    values->present = values->may_be_null ? room.present : NULL;
    return true;
}

bool selection_fill(struct selection *self, struct values *values)
{
    if (values->words || values->column)
        return values->words || fill_from_column(self, values);

    struct room room = selection_room(self);
    if (!(values->words = room.words))
        return false;
    fill_words(room.words, self->count, values->min);
    values->present = values->may_be_null ? memset(room.present, 0, self->count) : NULL;
    return true;
}

VECTORIZED static void widen(int64_t *restrict words, const uint8_t *marks, const uint16_t *rows,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = marks[rows ? rows[i] : i];
}

bool selection_test(struct selection *self, const struct condition *condition, struct values *out)
{
    const uint16_t *rows = selection_rows(self); /* which leaves the marks free */
    int verdict = condition_apply(condition, &self->batch, self->marks.items, &self->failure);

    *out = (struct values){.min = verdict == VERDICT_ALL_ROWS, .max = verdict != VERDICT_NO_ROW};
    if (verdict != VERDICT_SOME_ROWS)
        return verdict >= 0;

    struct room room = selection_room(self);
    if ((out->words = room.words))
        widen(room.words, self->marks.items, rows, self->count);
    return room.words;
}

void selection_free(struct selection *self)
{
    for (size_t i = 0; i < self->rooms.capacity; i++)
        free(self->rooms.items[i].words);
    free(self->rooms.items);
    free(self->marks.items);
    free(self->list.items);
    batch_free(&self->batch);
}
