#include "common/table/timestamp.h"

#include "common/base/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"
enum { DATE_SIZE = 10, TIME_SIZE = 8 };

int64_t timestamp_now(void)
{
    static _Atomic int64_t latest;
    int64_t wall = clock_wall() / MICROSECOND, last = latest, now;

    do
        now = wall > last ? wall : last + 1;
    while (!atomic_compare_exchange_weak(&latest, &last, now));
    return now;
}

/* Reads three numbers in the shape given, where # is a digit. strptime() would take "9-1-1". */
static bool read_fields(const char **at, const char *shape, int fields[3])
{
    fields[0] = fields[1] = fields[2] = 0;
    for (; *shape; shape++, ++*at) {
        if (*shape == '#' && **at >= '0' && **at <= '9')
            *fields = *fields * 10 + **at - '0';
        else if (*shape != '#' && **at == *shape)
            fields++;
        else
            return false;
    }
    return true;
}

static bool read_date(const char **at, int64_t *microseconds)
{
    int fields[3];

    if (!read_fields(at, "####-##-##", fields))
        return false;

    struct tm parts = {.tm_year = fields[0] - 1900, .tm_mon = fields[1] - 1, .tm_mday = fields[2]};
    *microseconds = timegm(&parts) * TIMESTAMP_SECOND;
    return parts.tm_mon == fields[1] - 1 && parts.tm_mday == fields[2];
}

/* Adds to *microseconds. */
static bool read_time(const char **at, int64_t *microseconds)
{
    int fields[3];

    if (!read_fields(at, "##:##:##", fields) || fields[0] > 23 || fields[1] > 59 || fields[2] > 59)
        return false;
    *microseconds += ((fields[0] * 60 + fields[1]) * 60 + fields[2]) * TIMESTAMP_SECOND;
    if (**at == '.')
        for (int64_t unit = TIMESTAMP_SECOND / 10; *++*at >= '0' && **at <= '9'; unit /= 10)
            *microseconds += (**at - '0') * unit;
    *at += **at == 'Z';
    return true;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, BLANKS)];
}

bool timestamp_parse(const char *text, int64_t *microseconds)
{
    text += strspn(text, BLANKS);
    if (!read_date(&text, microseconds))
        return false;
    if (is_blank(text))
        return true;

    const char *time = text + 1;
    return (*text == ' ' || *text == 'T') && read_time(&time, microseconds) && is_blank(time);
}

const char *timestamp_spell(int64_t microseconds, char out[TIMESTAMP_SPELLING_SIZE])
{
    int fraction = (int)(microseconds % TIMESTAMP_SECOND);
    time_t seconds = microseconds / TIMESTAMP_SECOND - (fraction < 0);
    struct tm parts;
    size_t size =
        strftime(out, TIMESTAMP_SPELLING_SIZE, "%4Y-%m-%d %T", gmtime_r(&seconds, &parts));

    if (fraction)
        snprintf(out + size, TIMESTAMP_SPELLING_SIZE - size, ".%06d",
                 (int)((fraction + TIMESTAMP_SECOND) % TIMESTAMP_SECOND));
    return out;
}

static bool normalise(const char *text, bool (*read)(const char **, int64_t *), size_t size,
                      char *out)
{
    const char *start = text += strspn(text, BLANKS);

    if (!read(&text, &(int64_t){0}) || !is_blank(text))
        return false;
    *(char *)mempcpy(out, start, size) = '\0';
    return true;
}

bool date_normalise(const char *text, char out[TIMESTAMP_SPELLING_SIZE])
{
    return normalise(text, read_date, DATE_SIZE, out);
}

bool time_normalise(const char *text, char out[TIMESTAMP_SPELLING_SIZE])
{
    return normalise(text, read_time, TIME_SIZE, out);
}
