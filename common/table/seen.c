#include "common/table/seen.h"

enum { PAGE_ROWS = 1024 };

struct page_key {
    uint64_t origin, number;
};

static uint8_t *obtain_page(struct seen *seen, struct page_key key)
{
    if (seen->max_rows && seen->pages.count > seen->max_rows / PAGE_ROWS)
        map_remove(&seen->pages, map_first(&seen->pages));
    return map_obtain(&seen->pages, &key, sizeof key, PAGE_ROWS / 8);
}

/* Nearly always, eight rows in turn are all chosen, and either all new or all known. */
static bool take_eight(uint8_t *byte, uint8_t *chosen)
{
    if ((*byte && *byte != UINT8_MAX) || memcmp(chosen, "\1\1\1\1\1\1\1\1", 8) != 0)
        return false;
    memset(chosen, !*byte, 8);
    *byte = UINT8_MAX;
    return true;
}

int seen_choose_new(struct seen *seen, struct frame *frame, uint8_t *chosen, struct error *err)
{
    static struct column columns[] = {{ORIGIN_COLUMN, .type = VALUE_INTEGER},
                                      {SEQUENCE_COLUMN, .type = VALUE_INTEGER}};
    static const struct table table = {.columns = {columns, COUNT_OF(columns), 0}};
    const struct batch *listed = frame->label.origin ? NULL : &seen->identities;
    struct page_key last = {0};
    uint8_t *page = NULL;

    if (listed && (batch_load(&seen->identities, frame, &table, err) < 0 ||
                   batch_decode_all(&seen->identities, err) < 0))
        return -1;
    for (size_t row = 0; row < frame->rows; row++) {
        uint64_t sequence =
            listed ? (uint64_t)batch_vector(listed, 1)->words[row] : frame->label.sequence + row;
        struct page_key key = {listed ? (uint64_t)batch_vector(listed, 0)->words[row]
                                      : frame->label.origin,
                               sequence / PAGE_ROWS};

        if (!chosen[row] || !key.origin)
            continue;
        if ((!page || key.origin != last.origin || key.number != last.number) &&
            !(page = obtain_page(seen, last = key)))
            return error_no_memory(err);

        uint8_t *byte = &page[sequence % PAGE_ROWS / 8], bit = (uint8_t)(1 << sequence % 8);
        if (!listed && bit == 1 && row + 8 <= frame->rows && take_eight(byte, chosen + row)) {
            row += 7;
            continue;
        }
        chosen[row] = !(*byte & bit);
        *byte |= bit;
    }
    return 0;
}

void seen_free(struct seen *seen)
{
    map_free(&seen->pages);
    batch_free(&seen->identities);
}
