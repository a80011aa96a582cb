/* Growing arrays. A zeroed one is empty; release it with free(array.items). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Makes room for `wanted` items in all. False if memory ran out; the array is then unchanged. */
#define ARRAY_RESERVE(array, wanted) \
    ((size_t)(wanted) <= (array).capacity || \
     array_grow(&(array).items, &(array).capacity, wanted, sizeof(typeof(*(array).items))))

#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array).count + 1) && \
     ((array).items[(array).count++] = (__VA_ARGS__), true))

/* `items` is the address of the array's pointer. New items are zeroed. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
