#include "common/compute/measure.h"

#include "common/base/number.h"
#include "common/table/vectorized.h"

enum { WORTHWHILE_RUN = 16, LANES = 16 };

VECTORIZED static size_t count_runs(const uint32_t *groups, size_t count)
{
    uint32_t runs = 1;

    for (size_t i = 1; i < count; i++)
        runs += groups[i] != groups[i - 1];
    return runs;
}

bool membership_find_runs(struct membership *membership, struct selection *rows)
{
    const uint32_t *groups = membership->groups;
    size_t count = membership->count, sample = MIN(count, 512);

    if (count_runs(groups, sample) * WORTHWHILE_RUN > 2 * sample)
        return true;

    size_t runs = count_runs(groups, count), run = 0;
    if (runs * WORTHWHILE_RUN > count)
        return true;

    uint32_t *heads = (uint32_t *)selection_room(rows).words, *ends = heads + runs;
    if (!heads)
        return false;
    for (size_t i = 1; i <= count; i++) {
        while (i + WORTHWHILE_RUN <= count &&
               !memcmp(groups + i - 1, groups + i, WORTHWHILE_RUN * sizeof *groups))
            i += WORTHWHILE_RUN;
        if (i == count || groups[i] != groups[i - 1]) {
            heads[run] = groups[i - 1];
            ends[run++] = (uint32_t)i;
        }
    }
    *membership = (struct membership){heads, ends, runs};
    return true;
}

void membership_count(struct membership membership, int64_t *counts)
{
    const uint32_t *groups = membership.groups, *ends = membership.ends;

    for (size_t i = 0; ends && i < membership.count; i++)
        counts[groups[i]] += ends[i] - (i ? ends[i - 1] : 0);
#pragma GCC unroll 4
    for (size_t i = ends ? membership.count : 0; i < membership.count; i++)
        counts[groups[i]]++;
}

bool measure_reserve(struct measure *self, size_t groups)
{
    if (!ARRAY_RESERVE(self->nulls, groups) ||
        (self->needs & NEEDS_SUM && !ARRAY_RESERVE(self->sums, groups)) ||
        (self->needs & NEEDS_MIN && !ARRAY_RESERVE(self->mins, groups)) ||
        (self->needs & NEEDS_MAX && !ARRAY_RESERVE(self->maxes, groups)))
        return false;
    while (self->needs & NEEDS_MIN && self->mins.count < groups)
        self->mins.items[self->mins.count++] = INT64_MAX;
    while (self->needs & NEEDS_MAX && self->maxes.count < groups)
        self->maxes.items[self->maxes.count++] = INT64_MIN;
    return true;
}

/* Knuth's two-sum. */
static inline void add_real(double *high, double *low, double real)
{
    double sum = *high + real, share = sum - *high;

    *low += (*high - (sum - share)) + (real - share);
    *high = sum;
}

VECTORIZED static void sum_reals(union sum *sum, const int64_t *words, size_t count)
{
    double highs[LANES] = {0}, lows[LANES] = {0};
    size_t i = 0;

    for (; i + LANES <= count; i += LANES)
#pragma GCC unroll 1
        for (size_t lane = 0; lane < LANES; lane++)
            add_real(&highs[lane], &lows[lane], word_to_real(words[i + lane]));
    for (size_t lane = 0; i && lane < LANES; lane++) {
        add_real(&sum->high, &sum->low, highs[lane]);
        sum->low += lows[lane];
    }
    for (; i < count; i++)
        add_real(&sum->high, &sum->low, word_to_real(words[i]));
}

/* Halves cannot overflow, and so need no carry. */
VECTORIZED static __int128 sum_integers(const int64_t *words, size_t count)
{
    int64_t high = 0, low = 0;

    for (size_t i = 0; i < count; i++) {
        high += words[i] >> 32;
        low += (uint32_t)words[i];
    }
    return (__int128)high * (INT64_C(1) << 32) + low;
}

VECTORIZED static int64_t least(int64_t min, const int64_t *words, size_t count, int64_t flip)
{
    for (size_t i = 0; i < count; i++)
        min = MIN(min, words[i] ^ flip);
    return min;
}

static void add_run(struct measure *self, uint32_t group, const int64_t *words, size_t count)
{
    if (self->needs & NEEDS_SUM && self->type == VALUE_REAL)
        sum_reals(&self->sums.items[group], words, count);
    else if (self->needs & NEEDS_SUM)
        self->sums.items[group].integer += sum_integers(words, count);
    if (self->needs & NEEDS_MIN)
        self->mins.items[group] = least(self->mins.items[group], words, count, 0);
    if (self->needs & NEEDS_MAX)
        self->maxes.items[group] = ~least(~self->maxes.items[group], words, count, -1);
}

#define EACH_IF(wanted, statement) \
    _Pragma("GCC unroll 4") for (size_t i = (wanted) ? 0 : count; i < count; i++) statement

/* A new extreme is rare, so a branch costs less than a store. */
VECTORIZED static void add_scattered(struct measure *self, const uint32_t *restrict groups,
                                     const int64_t *restrict words, size_t count)
{
    union sum *restrict sums = self->sums.items;
    int64_t *restrict mins = self->mins.items, *restrict maxes = self->maxes.items;
    unsigned needs = self->needs;

    EACH_IF(needs & NEEDS_SUM && self->type == VALUE_REAL,
            add_real(&sums[groups[i]].high, &sums[groups[i]].low, word_to_real(words[i])));
    EACH_IF(needs & NEEDS_SUM && self->type != VALUE_REAL, sums[groups[i]].integer += words[i]);
    EACH_IF(needs & NEEDS_MIN, if (words[i] < mins[groups[i]]) mins[groups[i]] = words[i]);
    EACH_IF(needs & NEEDS_MAX, if (words[i] > maxes[groups[i]]) maxes[groups[i]] = words[i]);
}

/* Counts the NULLs, and leaves the other rows in `words` and `membership`. */
static bool leave_out_nulls(struct measure *self, struct selection *rows, const uint8_t *present,
                            const int64_t **words, struct membership *membership)
{
    int64_t *restrict kept_words = selection_room(rows).words, *restrict nulls = self->nulls.items;
    uint32_t *restrict kept = (uint32_t *)selection_room(rows).words;
    const uint32_t *groups = membership->groups, *ends = membership->ends;
    const int64_t *from = *words;
    size_t count = 0;

    if (!kept_words || !kept)
        return false;
    for (size_t run = 0, i = 0; ends && run < membership->count; kept[run++] = (uint32_t)count) {
        nulls[groups[run]] += (int64_t)(ends[run] - i - count_marks(present + i, ends[run] - i));
        for (; i < ends[run]; count += present[i++])
            kept_words[count] = from[i];
    }
    for (size_t i = 0; !ends && i < rows->count; count += present[i++]) {
        nulls[groups[i]] += !present[i];
        kept_words[count] = from[i];
        kept[count] = groups[i];
    }
    *words = kept_words;
    *membership = ends ? (struct membership){groups, kept, membership->count}
                       : (struct membership){kept, NULL, count};
    return true;
}

bool measure_add(struct measure *self, struct selection *rows, struct membership membership,
                 const struct values *values)
{
    const int64_t *words = values->words;

    if (values->present && !leave_out_nulls(self, rows, values->present, &words, &membership))
        return false;
    self->rise += (double)rows->count * (double)MAX(values->max, 0);
    self->fall -= (double)rows->count * (double)MIN(values->min, 0);
    if (self->needs && !membership.ends)
        add_scattered(self, membership.groups, words, membership.count);
    for (size_t run = 0, start = 0; self->needs && membership.ends && run < membership.count;
         start = membership.ends[run++])
        add_run(self, membership.groups[run], words + start, membership.ends[run] - start);
    return true;
}

void measure_merge(struct measure *self, const uint32_t *groups, const struct measure *other,
                   size_t first, size_t count)
{
    self->rise += first ? 0 : other->rise;
    self->fall += first ? 0 : other->fall;
    for (size_t i = 0; i < count; i++) {
        size_t to = groups[i], from = first + i;

        self->nulls.items[to] += other->nulls.items[from];
        if (self->needs & NEEDS_SUM && self->type == VALUE_REAL) {
            add_real(&self->sums.items[to].high, &self->sums.items[to].low,
                     other->sums.items[from].high);
            self->sums.items[to].low += other->sums.items[from].low;
        } else if (self->needs & NEEDS_SUM) {
            self->sums.items[to].integer += other->sums.items[from].integer;
        }
        if (self->needs & NEEDS_MIN)
            self->mins.items[to] = MIN(self->mins.items[to], other->mins.items[from]);
        if (self->needs & NEEDS_MAX)
            self->maxes.items[to] = MAX(self->maxes.items[to], other->maxes.items[from]);
    }
}

double measure_total(const struct measure *self, size_t group)
{
    const union sum *sum = &self->sums.items[group];

    if (self->type != VALUE_REAL)
        return (double)sum->integer;
    return __builtin_isfinite(sum->high) ? sum->high + sum->low : sum->high;
}

void measure_free(struct measure *self)
{
    free(self->nulls.items);
    free(self->mins.items);
    free(self->maxes.items);
    free(self->sums.items);
}
