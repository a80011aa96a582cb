#include "common/base/heap.h"
#include "common/base/map.h"
#include "test/support/check.h"
#include "test/support/dice.h"

TEST(a_map_agrees_with_an_array)
{
    size_t expected[500] = {0}, count = 0;
    struct map map = {0};

    for (int step = dice_start(20000); step > 0; step--) {
        size_t key = dice_below(COUNT_OF(expected)), *record = map_find(&map, &key, sizeof key);

        assert_int_equal(record ? *record : 0, expected[key]);
        if (record && dice_one_in(2)) {
            map_remove(&map, record);
            expected[key] = 0;
            count--;
        } else {
            count += !record;
            record = MADE(map_obtain(&map, &key, sizeof key, sizeof *record));
            *record = expected[key] = (size_t)step;
        }
        assert_int_equal(map.count, count);
    }
    MAP_EACH (size_t, record, &map)
        count--;
    assert_int_equal(count, 0);
    map_free(&map);
}

TEST(a_heap_gives_the_least_first_and_equals_in_order)
{
    heap queue = {0};
    struct heap_item last = {.key = -1};

    for (int i = dice_start(5000); i > 0; i--)
        CHECK(heap_push(&queue, (struct heap_item){(int64_t)dice_below(100), (uint64_t)i, NULL}));
    while (queue.count) {
        struct heap_item next = heap_pop(&queue);

        CHECK(last.key < next.key || (last.key == next.key && last.tie < next.tie));
        last = next;
    }
    free(queue.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(a_heap_gives_the_least_first_and_equals_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
