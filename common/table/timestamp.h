/* Dates and times as SQL spells them. All are UTC, and blanks around them do not count. */
#pragma once

#include <stdint.h>

#define TIMESTAMP_SECOND INT64_C(1000000)
#define TIMESTAMP_MIN (-62167219200 * TIMESTAMP_SECOND)
#define TIMESTAMP_SPELLING_SIZE 48

/* The wall clock in microseconds, but always later than the last time that it was read. */
int64_t timestamp_now(void);

/* "YYYY-MM-DD", then perhaps a space or T and "hh:mm:ss", a fraction, and Z. The fraction is cut
 * to six digits. */
bool timestamp_parse(const char *text, int64_t *microseconds);
/* "YYYY-MM-DD hh:mm:ss", and six digits of a fraction unless it is 0. */
const char *timestamp_spell(int64_t microseconds, char out[TIMESTAMP_SPELLING_SIZE]);

/* These two write the one spelling that is stored, which has no fraction. */
bool date_normalise(const char *text, char out[TIMESTAMP_SPELLING_SIZE]);
bool time_normalise(const char *text, char out[TIMESTAMP_SPELLING_SIZE]);

/* Years 0 to 9999, in which spellings sort as their times do. */
static inline bool timestamp_in_range(int64_t microseconds)
{
    return microseconds >= TIMESTAMP_MIN && microseconds < 253402300800 * TIMESTAMP_SECOND;
}
