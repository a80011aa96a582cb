#include "common/table/value.h"

#include "common/base/text.h"
#include "common/table/timestamp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const char *value_type_name(enum value_type type)
{
    static const char *const names[] = {"NULL", "an integer", "a real", "text", "a timestamp"};

    return names[type];
}

/* By hand, because printf would take most of the time of a large result. */
static const char *spell_integer(int64_t integer, char *scratch)
{
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    char *digit = scratch + VALUE_SPELLING_SIZE - 1;

    *digit = '\0';
    for (; rest >= 10000; rest /= 10000) { /* fewer divisions wait for each other */
        unsigned four = rest % 10000, high = four / 100, low = four % 100;

        *--digit = (char)('0' + low % 10);
        *--digit = (char)('0' + low / 10);
        *--digit = (char)('0' + high % 10);
        *--digit = (char)('0' + high / 10);
    }
    do
        *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--digit = '-';
    return digit;
}

/* Most reals that people publish have few decimals, and need no printf either. */
static const char *spell_short_real(double real, char *scratch)
{
    enum { PLACES = 6, SCALE = 1000000 };
    double size = fabs(real);

    if (size < 1e-4 || size >= 1e9)
        return NULL;

    int64_t scaled = (int64_t)(size * SCALE + 0.5);
    if ((double)scaled / SCALE != size)
        return NULL;

    /* The added digit keeps the fraction's leading zeros, and makes room for the point. */
    char *start =
        (char *)spell_integer((scaled / SCALE * 10 + 1) * SCALE + scaled % SCALE, scratch);
    char *end = scratch + VALUE_SPELLING_SIZE - 1;
    end[-PLACES - 1] = '.';
    while (end[-1] == '0' && end[-2] != '.')
        *--end = '\0';
    if (scaled < SCALE)
        *--start = '0';
    if (real < 0)
        *--start = '-';
    return start;
}

static const char *spell_real(double real, char *scratch)
{
    const char *brief = spell_short_real(real, scratch);

    if (brief)
        return brief;
    if (isinf(real))
        return real < 0 ? "-1e999" : "1e999";

    locale_t previous = uselocale(text_locale());
    int size = 0;

    for (int digits = 15; digits <= 17; digits++) {
        size = snprintf(scratch, VALUE_SPELLING_SIZE, "%.*g", digits, real);
        if (strtod(scratch, NULL) == real)
            break;
    }
    uselocale(previous);
    if (!strpbrk(scratch, ".e"))
        memcpy(scratch + size, ".0", 3);
    return scratch;
}

const char *value_spell(struct value value, char scratch[VALUE_SPELLING_SIZE])
{
    switch (value.type) {
    case VALUE_INTEGER:
        return spell_integer(value.integer, scratch);
    case VALUE_REAL:
        return spell_real(value.real, scratch);
    case VALUE_TEXT:
        return value.text;
    case VALUE_TIMESTAMP:
        return timestamp_spell(value.integer, scratch);
    default:
        return NULL;
    }
}

void value_append_key(struct buffer *key, struct value value)
{
    buffer_append_byte(key, value.type);
    if (value.type == VALUE_TEXT) {
        buffer_append(key, value.text, strlen(value.text) + 1);
    } else if (value.type != VALUE_NULL) {
        int64_t word = value.type == VALUE_REAL && value.real == 0 ? 0 : value_word(value);

        buffer_append(key, &word, sizeof word);
    }
}
