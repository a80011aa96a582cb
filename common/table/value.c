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

#define TENS(a) a "0" a "1" a "2" a "3" a "4" a "5" a "6" a "7" a "8" a "9"
static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5") TENS("6")
    TENS("7") TENS("8") TENS("9");

/* By hand, because printf would take most of the time of a large result. Returns the end. */
static char *write_integer(int64_t integer, char *out)
{
#define THREE(power) power, (power) * 10, (power) * 100
    static const uint64_t powers[] = {0,
                                      THREE(10UL),
                                      THREE(10000UL),
                                      THREE(10000000UL),
                                      THREE(10000000000UL),
                                      THREE(10000000000000UL),
                                      THREE(10000000000000000UL),
                                      10000000000000000000UL};
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    int guess = (64 - __builtin_clzll(rest | 1)) * 1233 >> 12; /* 1233 / 4096 is log10(2) */
    char *end = out + (integer < 0) + guess + (rest >= powers[guess]), *digit = end;

    *out = '-';
    for (; rest >= 100; rest /= 100)
        memcpy(digit -= 2, pairs + rest % 100 * 2, 2);
    if (rest >= 10)
        digit[-2] = pairs[rest * 2];
    digit[-1] = pairs[rest * 2 + 1];
    return end;
}

/* Most reals that people publish have few decimals, and need no printf either. */
static char *write_short_real(double real, char *out)
{
    enum { SCALE = 1000000 };
    double size = fabs(real);

    if (size < 1e-4 || size >= 1e9)
        return NULL;

    int64_t scaled = (int64_t)(size * SCALE + 0.5);
    if ((double)scaled / SCALE != size)
        return NULL;
    *out = '-';

    /* The added digit keeps the fraction's leading zeros, and makes room for the point. */
    char *point = write_integer(scaled / SCALE, out + (real < 0));
    char *end = write_integer(SCALE + scaled % SCALE, point);
    *point = '.';
    while (end[-1] == '0' && end - point > 2)
        end--;
    return end;
}

static char *write_real(double real, char *out)
{
    char *end = write_short_real(real, out);

    if (end)
        return end;
    if (isinf(real))
        return stpcpy(out, real < 0 ? "-1e999" : "1e999");

    locale_t previous = uselocale(text_locale());
    for (int digits = 15; digits <= 17; digits++) {
        end = out + snprintf(out, VALUE_SPELLING_SIZE, "%.*g", digits, real);
        if (strtod(out, NULL) == real)
            break;
    }
    uselocale(previous);
    return strpbrk(out, ".e") ? end : stpcpy(end, ".0");
}

static char *write_number(struct value value, char *out)
{
    if (value.type == VALUE_TIMESTAMP)
        return out + strlen(timestamp_spell(value.integer, out));
    return value.type == VALUE_REAL ? write_real(value.real, out)
                                    : write_integer(value.integer, out);
}

const char *value_spell(struct value value, char scratch[VALUE_SPELLING_SIZE])
{
    if (value.type == VALUE_NULL || value.type == VALUE_TEXT)
        return value.type == VALUE_TEXT ? value.text : NULL;
    *write_number(value, scratch) = '\0';
    return scratch;
}

void value_append_number(struct buffer *out, struct value value)
{
    char *room = buffer_reserve(out, VALUE_SPELLING_SIZE);

    if (room)
        out->size += (size_t)(write_number(value, room) - room);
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

size_t values_size(const struct value *values, size_t count)
{
    size_t size = count * sizeof *values;

    for (size_t i = 0; i < count; i++)
        size += values[i].type == VALUE_TEXT ? strlen(values[i].text) + 1 : 0;
    return size;
}

void values_copy(struct value *to, const struct value *values, size_t count)
{
    char *text = (char *)(to + count);

    for (size_t i = 0; i < count; i++) {
        to[i] = values[i];
        if (values[i].type == VALUE_TEXT) {
            to[i].text = text;
            text = stpcpy(text, values[i].text) + 1;
        }
    }
}
