#include "common/compute/partial.h"

#include "common/base/number.h"
#include "common/base/pool.h"

/* Beyond it SQLite takes over, which sorts on disk. */
#define MAX_MEMORY (4 * GIB)
enum { STRIDE = 16384 };

static void shape_groups(struct groups *groups, const struct summary *summary,
                         const struct formula *further)
{
    for (; groups->key_count < summary->key_count; groups->key_count++)
        groups->keys[groups->key_count].type = summary->keys[groups->key_count]->type;
    if (further)
        groups->keys[groups->key_count++].type = further->type;
}

static bool prepare_for(struct partial *self, struct summary_aggregate aggregate)
{
    static const unsigned needs[AGGREGATE_KIND_COUNT] = {[AGGREGATE_SUM] = NEEDS_SUM,
                                                         [AGGREGATE_TOTAL] = NEEDS_SUM,
                                                         [AGGREGATE_AVG] = NEEDS_SUM,
                                                         [AGGREGATE_MIN] = NEEDS_MIN,
                                                         [AGGREGATE_MAX] = NEEDS_MAX};
    const struct formula *formula = self->summary->operands[aggregate.operand];
    struct partial_operand *operand = &self->operands[aggregate.operand];

    operand->measure.type = formula->type;
    if (aggregate.kind != AGGREGATE_COUNT_DISTINCT &&
        (formula->type != VALUE_TEXT || aggregate.kind == AGGREGATE_COUNT))
        operand->measure.needs |= needs[aggregate.kind];
    else if (!operand->pairs && (operand->pairs = calloc(1, sizeof *operand->pairs)))
        shape_groups(operand->pairs, self->summary, formula);
    else
        return operand->pairs;
    return true;
}

struct partial *partial_create(const struct summary *summary, const struct tab *query)
{
    struct partial *self =
        calloc(1, sizeof *self + summary->operand_count * sizeof *self->operands);

    if (!self)
        return NULL;
    self->summary = summary;
    self->tab = tab_beside(query);
    shape_groups(&self->groups, summary, NULL);
    for (size_t i = 0; i < summary->aggregate_count; i++) {
        if (!prepare_for(self, summary->aggregates[i])) {
            partial_free(self);
            return NULL;
        }
    }
    return self;
}

/* As groups_number(), with room to measure them. */
static const uint32_t *find_groups(struct partial *self, struct selection *rows,
                                   const struct values *keys)
{
    const uint32_t *numbers = groups_number(&self->groups, rows, keys);
    bool has_room = ARRAY_RESERVE(self->rows, self->groups.count);

    for (size_t i = 0; i < self->summary->operand_count; i++)
        has_room &= measure_reserve(&self->operands[i].measure, self->groups.count);
    return has_room || selection_lacks_memory(rows) ? numbers : NULL;
}

static bool find_membership(struct partial *self, struct selection *rows, const struct values *keys,
                            struct membership *membership)
{
    uint32_t count = (uint32_t)rows->count, *end = NULL;
    bool is_one_group = true;

    for (size_t k = 0; k < self->summary->key_count; k++)
        is_one_group &= keys[k].min == keys[k].max && !keys[k].may_be_null;
    if (is_one_group && !(end = (uint32_t *)selection_room(rows).words))
        return false;
    if (end)
        *end = count;
    rows->count = is_one_group ? 1 : count;
    *membership = (struct membership){find_groups(self, rows, keys), end, rows->count};
    rows->count = count;
    return membership->groups && (is_one_group || membership_find_runs(membership, rows));
}

/* Merging takes as much again. */
static bool is_too_large(struct partial *self)
{
    size_t size = groups_memory(&self->groups), most = self->summary->max_groups;

    for (size_t i = 0; i < self->summary->operand_count; i++)
        size += self->groups.count * 3 * sizeof(union sum) +
                (self->operands[i].pairs ? groups_memory(self->operands[i].pairs) : 0);

    size_t growth = 2 * size - MIN(2 * size, self->tab.used[GOOD_QUERY_MEMORY]);
    return (most && self->groups.count > most) ||
           (size > MIB && (size > MAX_MEMORY / 2 / pool_width() ||
                           tab_charge(&self->tab, GOOD_QUERY_MEMORY, growth, &(struct error){0})));
}

/* All is decoded first, so that a damaged frame leaves no trace. */
bool partial_add(struct partial *self, struct selection *rows)
{
    const struct summary *summary = self->summary;
    struct values keys[MAX_GROUP_KEYS], operands[MAX_AGGREGATES];
    struct membership membership;

    for (size_t k = 0; k < summary->key_count; k++)
        if (!formula_apply(summary->keys[k], rows, &keys[k]) ||
            (keys[k].column && !selection_fill(rows, &keys[k])))
            return false;
    for (size_t i = 0; i < summary->operand_count; i++) {
        bool is_counted = !self->operands[i].measure.needs && !self->operands[i].pairs;

        if (!formula_apply(summary->operands[i], rows, &operands[i]) ||
            ((!is_counted || operands[i].may_be_null) && !selection_fill(rows, &operands[i])))
            return false;
    }
    if (!find_membership(self, rows, keys, &membership))
        return false;
    membership_count(membership, self->rows.items);
    for (size_t i = 0; i < summary->operand_count; i++) {
        keys[summary->key_count] = operands[i];
        if (!measure_add(&self->operands[i].measure, rows, membership, &operands[i]) ||
            (self->operands[i].pairs && !groups_number(self->operands[i].pairs, rows, keys)))
            return false;
    }
    return !is_too_large(self) || selection_give_up(rows);
}

static bool recall(struct groups *groups, size_t first, struct selection *scratch,
                   struct values *keys)
{
    scratch->count = MIN(groups->count - first, STRIDE);
    scratch->rooms.count = 0;
    return groups_recall(groups, first, scratch, keys);
}

bool partial_merge(struct partial *self, struct partial *other, struct selection *scratch)
{
    struct values keys[MAX_GROUP_KEYS];
    const uint32_t *numbers;

    for (size_t first = 0; first < other->groups.count; first += STRIDE) {
        if (!recall(&other->groups, first, scratch, keys) ||
            !(numbers = find_groups(self, scratch, keys)))
            return false;
        for (size_t i = 0; i < scratch->count; i++)
            self->rows.items[numbers[i]] += other->rows.items[first + i];
        for (size_t i = 0; i < self->summary->operand_count; i++)
            measure_merge(&self->operands[i].measure, numbers, &other->operands[i].measure, first,
                          scratch->count);
    }
    for (size_t i = 0; i < self->summary->operand_count; i++) {
        struct groups *pairs = other->operands[i].pairs;

        for (size_t first = 0; pairs && first < pairs->count; first += STRIDE)
            if (!recall(pairs, first, scratch, keys) ||
                !groups_number(self->operands[i].pairs, scratch, keys))
                return false;
    }
    return true;
}

static void settle_value(struct settled *settled, struct value value)
{
    settled->distinct += value.type != VALUE_NULL;
    if (value.type == VALUE_TEXT && (!settled->min || strcmp(value.text, settled->min) < 0))
        settled->min = value.text;
    if (value.type == VALUE_TEXT && (!settled->max || strcmp(value.text, settled->max) > 0))
        settled->max = value.text;
}

static bool settle_operand(struct partial *self, struct partial_operand *operand,
                           struct selection *scratch)
{
    size_t last = self->summary->key_count;
    struct values keys[MAX_GROUP_KEYS];
    const uint32_t *numbers = NULL;

    if (!(operand->settled = calloc(self->groups.count + 1, sizeof *operand->settled)))
        return selection_lacks_memory(scratch);
    for (size_t first = 0; first < operand->pairs->count; first += STRIDE) {
        if (!recall(operand->pairs, first, scratch, keys) ||
            (last && !(numbers = find_groups(self, scratch, keys))))
            return false;
        for (size_t i = 0; i < scratch->count; i++)
            settle_value(&operand->settled[numbers ? numbers[i] : 0],
                         groups_value(operand->pairs, first + i, last));
    }
    return true;
}

/* Without keys there is a group even for no rows. */
bool partial_settle(struct partial *self, struct selection *scratch)
{
    scratch->count = 1;
    if (!self->summary->key_count && !find_groups(self, scratch, &(struct values){0}))
        return false;
    for (size_t i = 0; i < self->summary->operand_count; i++)
        if (self->operands[i].pairs && !settle_operand(self, &self->operands[i], scratch))
            return false;
    return true;
}

/* SQLite fails if its running sum overflows, even where later rows would bring that back. */
static bool sum_of_integers(const struct measure *measure, size_t group, struct value *value)
{
    __int128 sum = measure->sums.items[group].integer;

    *value = value_integer((int64_t)sum);
    return sum == value->integer &&
           (MAX(measure->rise, measure->fall) < 0x1p62 || MIN(measure->rise, measure->fall) == 0);
}

bool partial_value(const struct partial *self, size_t group, struct summary_aggregate aggregate,
                   struct value *value)
{
    const struct partial_operand *operand = &self->operands[aggregate.operand];
    const struct measure *measure = &operand->measure;
    int64_t count = self->rows.items[group] - measure->nulls.items[group];
    bool is_min = aggregate.kind == AGGREGATE_MIN;

    if (aggregate.kind == AGGREGATE_COUNT)
        *value = value_integer(count);
    else if (aggregate.kind == AGGREGATE_COUNT_DISTINCT)
        *value = value_integer(operand->settled[group].distinct);
    else if (!count && aggregate.kind != AGGREGATE_TOTAL)
        *value = value_null();
    else if (aggregate.kind == AGGREGATE_SUM && measure->type == VALUE_INTEGER)
        return sum_of_integers(measure, group, value);
    else if (aggregate.kind <= AGGREGATE_AVG)
        *value = value_real(measure_total(measure, group) /
                            (aggregate.kind == AGGREGATE_AVG ? (double)count : 1));
    else if (measure->type == VALUE_TEXT)
        *value = value_text(is_min ? operand->settled[group].min : operand->settled[group].max);
    else
        *value = value_from_word(measure->type,
                                 (is_min ? measure->mins.items : measure->maxes.items)[group]);
    return true;
}

void partial_free(struct partial *self)
{
    for (size_t i = 0; self && i < self->summary->operand_count; i++) {
        measure_free(&self->operands[i].measure);
        if (self->operands[i].pairs)
            groups_free(self->operands[i].pairs);
        free(self->operands[i].pairs);
        free(self->operands[i].settled);
    }
    if (self) {
        tab_settle(&self->tab);
        groups_free(&self->groups);
        free(self->rows.items);
    }
    free(self);
}
