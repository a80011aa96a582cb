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
    do
        *--digit = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--digit = '-';
    return digit;
}

static const char *spell_real(double real, char *scratch)
{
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
