#include "grm/prove/index.h"

#include "common/base/number.h"

enum { FIRST_CELL_BITS = 6, BITS_PER_LEVEL = 2, TOP = INDEX_LEVELS - 1 };

struct climber {
    struct item item; /* has a count of 0 if the level is vacant */
    int64_t lead;     /* how far its name is ahead of all the others together */
};

struct lane {
    struct lane_key key;
    int64_t number;
    struct climber waiting[INDEX_LEVELS]; /* at each level, the item that the next one may join */
};

static int cell_bits(int level)
{
    return FIRST_CELL_BITS + BITS_PER_LEVEL * level;
}

int64_t index_cell(int level)
{
    return level ? INT64_C(1) << cell_bits(level) : 0;
}

void index_init(struct index *index, const char *folder, int64_t size_cap)
{
    *index = (struct index){.shelving.folder = folder, .size_cap = size_cap};
    for (int level = 0; level < INDEX_LEVELS; level++)
        index->shelves[level].fd = -1;
}

void index_free(struct index *index)
{
    for (int level = 0; level < INDEX_LEVELS; level++)
        shelf_free(&index->shelves[level]);
    shelving_free(&index->shelving);
    map_free(&index->lanes);
    free(index->keys.items);
}

static void keep_to_cap(struct index *index)
{
    int64_t size = 0;

    for (int level = 0; level < INDEX_LEVELS; level++)
        size += index->shelves[level].size;
    if (size > index->size_cap && index->finest < TOP)
        shelf_free(&index->shelves[index->finest++]);
}

static int shelve(struct index *index, int level, const struct item *item, struct error *err)
{
    if (level < index->finest)
        return 0;
    if (shelf_add(&index->shelving, &index->shelves[level], item, err) < 0)
        return -1;
    if (!index->shelves[level].recent.count)
        keep_to_cap(index);
    return 0;
}

/* An arrow may be as long as it likes, since it is drawn as a line. */
static bool belong_together(const struct lane *lane, const struct item *a, const struct item *b,
                            int level)
{
    return a->start >> cell_bits(level) == b->start >> cell_bits(level) &&
           (lane->key.depth < 0 || MAX(a->length, b->length) < index_cell(level));
}

/* The first message stands for its bundle. Blocks take the name that has most of their time, if
 * one has: this is Boyer and Moore's majority vote. */
static void join(const struct lane *lane, struct climber *into, const struct climber *other)
{
    into->item.amount += other->item.amount;
    into->item.in_calls += other->item.in_calls;
    into->item.count += other->item.count;
    if (lane->key.depth < 0)
        return;
    into->item.length = MAX(into->item.length, item_last(&other->item) - into->item.start);
    into->lead += into->item.name == other->item.name ? other->lead : -other->lead;
    if (into->lead < 0) {
        into->lead = -into->lead;
        into->item.name = other->item.name;
        into->item.site = other->item.site;
    }
}

static int climb(struct index *index, struct lane *lane, struct climber climber, struct error *err)
{
    for (int level = 1; level < INDEX_LEVELS; level++) {
        struct climber *waiting = &lane->waiting[level];

        if (waiting->item.count && belong_together(lane, &waiting->item, &climber.item, level)) {
            if ((waiting->item.finest < level &&
                 shelve(index, level - 1, &waiting->item, err) < 0) ||
                shelve(index, level - 1, &climber.item, err) < 0)
                return -1;
            waiting->item.finest = level;
            join(lane, waiting, &climber);
            return 0;
        }

        struct climber displaced = *waiting;
        *waiting = climber;
        if (!displaced.item.count)
            return 0;
        climber = displaced;
    }
    return shelve(index, TOP, &climber.item, err);
}

static struct lane *obtain_lane(struct index *index, struct lane_key key)
{
    struct lane *lane = ARRAY_RESERVE(index->keys, index->keys.count + 1)
                            ? map_obtain(&index->lanes, &key, sizeof key, sizeof *lane)
                            : NULL;

    if (lane && index->lanes.count > index->keys.count) {
        lane->key = key;
        lane->number = (int64_t)index->keys.count;
        index->keys.items[index->keys.count++] = key;
    }
    return lane;
}

int index_add(struct index *index, struct lane_key key, struct item item, struct error *err)
{
    struct lane **known =
        &index->known[((size_t)key.process * 7 + (size_t)key.other + (size_t)key.depth * 3) %
                      KNOWN_LANES];

    if ((!*known || memcmp(&(*known)->key, &key, sizeof key) != 0) &&
        !(*known = obtain_lane(index, key)))
        return error_no_memory(err);

    struct lane *lane = *known;
    item.lane = lane->number;
    item.finest = 0;
    item.count = MAX(item.count, 1);
    return climb(index, lane, (struct climber){item, item.amount}, err);
}

/* Items that still wait to be joined are drawn at every level, as those on the top shelf are. */
int index_close(struct index *index, struct error *err)
{
    MAP_EACH (struct lane, lane, &index->lanes) {
        for (int level = 1; level < INDEX_LEVELS; level++) {
            struct item *item = &lane->waiting[level].item;

            if (item->count && shelve(index, TOP, item, err) < 0)
                return -1;
            item->count = 0;
        }
    }
    map_free(&index->lanes);
    for (struct shelf *shelf = index->shelves; shelf < index->shelves + INDEX_LEVELS; shelf++)
        if (shelf->recent.count && shelf_write_recent(&index->shelving, shelf, err) < 0)
            return -1;
    return 0;
}

int index_level_for(const struct index *index, double cell)
{
    int level = index->finest;

    while (level < TOP && (double)index_cell(level + 1) <= cell)
        level++;
    return level;
}

struct search {
    int level;
    int64_t from, to;
    item_visitor *visit;
    void *context;
};

static void visit_if_wanted(void *context, const struct item *item)
{
    const struct search *search = context;

    if (item->count && item->finest <= search->level && item_last(item) >= search->from &&
        item_first(item) <= search->to)
        search->visit(search->context, item);
}

int index_visit(struct index *index, int level, int64_t from, int64_t to, item_visitor *visit,
                void *context, struct error *err)
{
    struct search search = {level, from, to, visit, context};

    for (int shelf = level; shelf < INDEX_LEVELS; shelf++)
        if (shelf_visit(&index->shelving, &index->shelves[shelf], from, to, visit_if_wanted,
                        &search, err) < 0)
            return -1;
    MAP_EACH (struct lane, lane, &index->lanes)
        for (int i = 1; i < INDEX_LEVELS; i++)
            visit_if_wanted(&search, &lane->waiting[i].item);
    return 0;
}
