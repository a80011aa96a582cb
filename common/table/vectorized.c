#include "common/table/vectorized.h"

VECTORIZED void fill_words(int64_t *words, size_t count, int64_t word)
{
    for (size_t i = 0; i < count; i++)
        words[i] = word;
}

/* Bytes are added as bytes for as long as they cannot overflow. */
VECTORIZED size_t count_marks(const uint8_t *marks, size_t count)
{
    size_t sum = 0, i = 0;

    for (; i + 192 <= count; i += 192) {
        uint8_t part = 0;

        for (size_t k = 0; k < 192; k++)
            part += marks[i + k];
        sum += part;
    }
    while (i < count)
        sum += marks[i++];
    return sum;
}
