/* Changed bytes mostly make text that is refused at once, so half of the changes to a text are of
 * a whole word or line. */
#include "common/base/number.h"
#include "test/fuzz/target.h"

#define SEPARATORS " \n|&=,()"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);
__attribute__((visibility("default"))) size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size,
                                                                      size_t max_size,
                                                                      unsigned seed);

static uint64_t dice;

static size_t below(size_t limit)
{
    return (dice = number_mix(dice, 0)) % limit;
}

static struct input piece_around(struct input text, size_t at, const char *separators)
{
    size_t end = at;

    while (at && !strchr(separators, text.bytes[at - 1]))
        at--;
    while (end < text.size && !strchr(separators, text.bytes[end]))
        end++;
    return (struct input){text.bytes + at, end - at};
}

static size_t replace(struct input text, size_t max_size, struct input old, struct input new)
{
    char *copy = strndup(new.bytes, new.size), *rest = old.bytes + old.size;

    if (copy && text.size - old.size + new.size <= max_size) {
        memmove(old.bytes + new.size, rest, (size_t)(text.bytes + text.size - rest));
        memcpy(old.bytes, copy, new.size);
        text.size += new.size - old.size;
    }
    free(copy);
    return text.size;
}

static size_t change_piece(struct input text, size_t max_size)
{
    static char *const edges[] = {"",           "0",
                                  "1",          "-1",
                                  "2147483648", "4611686018427387903",
                                  "1e308",      "9223372036854775807",
                                  "NULL",       "-9223372036854775807"};
    const char *separators = below(4) ? SEPARATORS : "\n";
    struct input old = piece_around(text, below(text.size), separators),
                 new = piece_around(text, below(text.size), separators);
    char *edge = edges[below(COUNT_OF(edges))];

    if (below(3) == 0) {
        new = (struct input){edge, strlen(edge)};
    } else if (below(2) && new.bytes + new.size < text.bytes + text.size) { /* one more of it */
        old.size = 0;
        new.size++;
    }
    return replace(text, max_size, old, new);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    dice = seed;
    return size && below(2) && !memchr(bytes, 0, size)
               ? change_piece((struct input){(char *)bytes, size}, max_size)
               : LLVMFuzzerMutate(bytes, size, max_size);
}
