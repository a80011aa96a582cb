#include "common/base/file.h"
#include "common/base/number.h"
#include "grm/prove/index.h"
#include "test/support/check.h"
#include "test/support/dice.h"

enum { LANES = 3, BLOCKS = 60000 };

struct sums {
    int64_t items, count, amount;
};

static void add_up(void *context, const struct item *item)
{
    struct sums *sums = context;

    sums->items++;
    sums->count += item->count;
    sums->amount += item->amount;
}

/* Blocks and gaps of every size from a nanosecond to a millisecond. Returns the end of the last. */
static int64_t fill(struct index *index, struct sums *all)
{
    int64_t times[LANES] = {0}, end = 0;

    for (int i = 0; i < BLOCKS; i++) {
        size_t lane = dice_below(LANES);
        int64_t length = (int64_t)dice_below((size_t)1 << dice_below(20));
        struct item item = {.start = times[lane], .length = length, .amount = length, .count = 1};

        OK(index_add(index, (struct lane_key){(int32_t)lane, 0, 0}, item, &failure));
        add_up(all, &item);
        times[lane] += length + (int64_t)dice_below((size_t)1 << dice_below(20));
        end = MAX(end, times[lane]);
    }
    return end;
}

static struct sums visit(struct index *index, int level, int64_t from, int64_t to)
{
    struct sums sums = {0};

    OK(index_visit(index, level, from, to, add_up, &sums, &failure));
    return sums;
}

TEST(every_level_holds_each_block_once_in_few_items)
{
    for (int round = dice_start(1); round > 0; round--) {
        struct index index;
        struct sums all = {0};

        index_init(&index, file_temporary_folder(), INT64_MAX);

        int64_t end = fill(&index, &all);
        assert_int_equal(visit(&index, 0, 0, end).items, BLOCKS);
        for (int level = 0; level < INDEX_LEVELS; level++) {
            struct sums found = visit(&index, level, 0, end);

            assert_int_equal(found.count, all.count);
            assert_int_equal(found.amount, all.amount);
        }
        for (int64_t span = end; span > 1000; span /= 3) {
            int level = index_level_for(&index, (double)span / 500);

            CHECK(visit(&index, level, end - span, end).items <=
                  LANES * (2 * 4 * 500 + INDEX_LEVELS));
        }
        index_free(&index);
    }
}

TEST(past_its_cap_it_gives_up_detail_and_no_block)
{
    struct index index;
    struct sums all = {0};

    dice_start(0);
    index_init(&index, file_temporary_folder(), 100000);

    int64_t end = fill(&index, &all);
    int level = index_level_for(&index, 1);
    CHECK(level > 0);
    assert_int_equal(visit(&index, level, 0, end).amount, all.amount);
    index_free(&index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_holds_each_block_once_in_few_items),
        cmocka_unit_test(past_its_cap_it_gives_up_detail_and_no_block),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
