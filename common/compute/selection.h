/* The rows of one frame that a query has chosen, and columns of values for just those rows. Use a
 * selection from one thread at a time. */
#pragma once

#include "common/table/condition.h"

/* A value for each chosen row. It lasts until the next frame is loaded. */
struct values {
    const int64_t *words;   /* a NULL's is arbitrary, but 0 in text. NULL until selection_fill() */
    const uint8_t *present; /* 0 or 1 for each; NULL if none can be NULL. Filled with `words` */
    int64_t min, max;       /* no word of a value is outside these */
    bool may_be_null;
    const char *const *texts; /* what the words stand for, in a column of text. Filled likewise */
    const struct batch_slot
        *column; /* where the words are to come from, unless they are constant */
};

static inline bool values_are_constant(const struct values *values)
{
    return values->min == values->max && !values->may_be_null && !values->column;
}

struct room {
    int64_t *words;
    uint8_t *present;
    size_t capacity;
};

/* Start with it zeroed. Calls that return false or NULL have filled `failure`, or set `gave_up`. */
struct selection {
    struct batch batch;
    size_t count;
    enum { ALL_CHOSEN, CHOSEN_BY_MARKS, CHOSEN_BY_LIST } form;
    ARRAY(uint8_t) marks;
    ARRAY(uint16_t) list;
    ARRAY(struct room) rooms; /* `count` of them are in use */
    struct error failure;
    bool gave_up; /* at a value that only SQLite can work out */
};

/* Chooses the rows that meet `where`, which may be NULL. */
bool selection_load(struct selection *self, struct frame *frame, const struct table *table,
                    const struct condition *where);
/* Keeps the rows where `truth`, which must be filled, is neither 0 nor NULL. Other values end. */
void selection_narrow(struct selection *self, const struct values *truth);
void selection_free(struct selection *self);

/* The frame's number of each chosen row; NULL if all are chosen. */
const uint16_t *selection_rows(struct selection *self);
/* Only the bounds, which take no decoding. */
struct values selection_column(const struct selection *self, size_t column);
/* Decodes or spells out the values, if that has not been done. */
bool selection_fill(struct selection *self, struct values *values);
/* 1 where the row meets the condition, and 0 elsewhere. */
bool selection_test(struct selection *self, const struct condition *condition, struct values *out);
/* Room for the values of all chosen rows. `words` is NULL if there is none. */
struct room selection_room(struct selection *self);

static inline bool selection_give_up(struct selection *self)
{
    self->gave_up = true;
    return false;
}

static inline bool selection_lacks_memory(struct selection *self)
{
    error_no_memory(&self->failure);
    return false;
}
