/* One cell of a table. */
#pragma once

#include "common/base/buffer.h"

#include <stdint.h>
#include <string.h>

/* These numbers are part of the frame format. */
enum value_type {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_TIMESTAMP, /* microseconds since the Unix epoch, in `integer` */
};

#define VALUE_MAX_TEXT ((size_t)8 << 20)
/* Integers up to this size are exact as reals. */
#define EXACT_REAL (INT64_C(1) << 53)

/* Text is borrowed, and holds no zero byte. */
struct value {
    enum value_type type;
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

static inline struct value value_null(void)
{
    return (struct value){.type = VALUE_NULL};
}

static inline struct value value_integer(int64_t integer)
{
    return (struct value){.type = VALUE_INTEGER, .integer = integer};
}

/* NaN is NULL, as in SQLite. */
static inline struct value value_real(double real)
{
    return (struct value){.type = __builtin_isnan(real) ? VALUE_NULL : VALUE_REAL, .real = real};
}

static inline struct value value_text(const char *text)
{
    return (struct value){.type = text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

static inline struct value value_timestamp(int64_t microseconds)
{
    return (struct value){.type = VALUE_TIMESTAMP, .integer = microseconds};
}

/* Columns hold 64-bit words. A real's word sorts as the real does, so that one minimum, maximum
 * and comparison serve all numbers. */
static inline int64_t word_from_real(double real)
{
    int64_t bits;

    memcpy(&bits, &real, sizeof bits);
    return bits ^ (bits >> 63 & INT64_MAX);
}

static inline double word_to_real(int64_t word)
{
    double real;

    word ^= word >> 63 & INT64_MAX;
    memcpy(&real, &word, sizeof real);
    return real;
}

/* The word of a value that is neither NULL nor text. */
static inline int64_t value_word(struct value value)
{
    return value.type == VALUE_REAL ? word_from_real(value.real) : value.integer;
}

static inline struct value value_from_word(enum value_type type, int64_t word)
{
    return type == VALUE_REAL ? value_real(word_to_real(word))
                              : (struct value){.type = type, .integer = word};
}

/* The room that values take with their text, which values_copy() puts after them. */
size_t values_size(const struct value *values, size_t count);
void values_copy(struct value *to, const struct value *values, size_t count);

const char *value_type_name(enum value_type type);

#define VALUE_SPELLING_SIZE 48

/* Spells a value so that it reads back the same. Returns `scratch`, the value's own text, or
 * NULL for NULL. */
const char *value_spell(struct value value, char scratch[VALUE_SPELLING_SIZE]);
/* The same, for a value that is neither NULL nor text. */
void value_append_number(struct buffer *out, struct value value);

/* Appends bytes that are equal exactly when the values are. */
void value_append_key(struct buffer *key, struct value value);
