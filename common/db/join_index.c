#include "common/db/join_index.h"

#include "common/base/number.h"
#include "common/base/tab.h"
#include "common/compute/operators.h"

#include <math.h>

#define MAX_SIZE (2 * GIB)

struct place {
    int64_t word;
    struct join_row *row;
};

/* A record of `keys`. */
struct chain {
    struct join_row *first, *last;
    ARRAY(struct place)
    sorted; /* once a range has been looked for; without the rows that have NULL */
};

static bool keep_text(struct join_index *index, struct value *value)
{
    size_t size = strlen(value->text) + 1;
    char *kept = map_obtain(&index->texts, value->text, size, size);

    if (kept && !*kept) {
        memcpy(kept, value->text, size);
        index->size += 2 * size;
    }
    value->text = kept;
    return kept;
}

static bool chain_by_key(struct join_index *index, const struct pass *pass, struct join_row *row)
{
    buffer_clear(&index->key);
    for (size_t i = 0; i < index->plan->constraints.count; i++)
        if (constraint_is_key(&index->plan->constraints.items[i]))
            value_append_key(&index->key,
                             pass_value(pass, index->plan->constraints.items[i].column));

    const char *key = buffer_text(&index->key);
    struct chain *chain =
        index->key.failed ? NULL : map_obtain(&index->keys, key, index->key.size, sizeof *chain);
    if (!chain)
        return false;
    *(chain->last ? &chain->last->next_with_key : &chain->first) = row;
    chain->last = row;
    return true;
}

static bool add_row(struct join_index *index, const struct pass *pass, size_t width)
{
    size_t size = sizeof(struct join_row) + width * sizeof(struct value);
    struct join_row *row = malloc(size);

    if (!row)
        return false;
    *row = (struct join_row){.number = pass_row_number(pass)};
    *(index->last ? &index->last->next_of_all : &index->first) = row;
    index->last = row;
    index->size += size;
    for (size_t i = 0; i < index->positions.count; i++) {
        struct value *value = &row->values[index->positions.items[i]];

        if (!plan_uses(index->plan, i))
            continue;
        *value = pass_value(pass, i);
        if (value->type == VALUE_TEXT && !keep_text(index, value))
            return false;
    }
    return chain_by_key(index, pass, row);
}

int join_index_build(struct join_index *index, struct pass *pass, struct error *err)
{
    size_t width = 0, charged = 0;
    int status;

    index->plan = pass->plan;
    for (size_t i = 0; i < pass->plan->table->columns.count; i++) {
        if (!ARRAY_PUSH(index->positions, width))
            return error_no_memory(err);
        width += plan_uses(pass->plan, i);
    }
    while ((status = pass_advance(pass, err)) > 0) {
        if (!add_row(index, pass, width))
            return error_no_memory(err);

        size_t size = index->size + index->keys.count * 100;
        if (tab_charge(tab_at_work, GOOD_QUERY_MEMORY, size - charged, err) < 0)
            return -1;
        if ((charged = size) > MAX_SIZE)
            return error_set(err,
                             "the join needs more than %zu GB of memory for table %s; narrow it",
                             MAX_SIZE / GIB, pass->plan->table->name);
    }
    return status;
}

/* False where SQLite would convert a type before comparing. */
static bool make_key(struct join_index *index, sqlite3_value **operands)
{
    buffer_clear(&index->key);
    for (size_t i = 0; i < index->plan->constraints.count; i++) {
        const struct constraint *constraint = &index->plan->constraints.items[i];
        const struct column *column = &index->plan->table->columns.items[constraint->column];
        struct value value;

        if (!constraint_is_key(constraint))
            continue;
        if (!value_from_sqlite(operands[i], &value))
            return false;
        if (column->type == VALUE_INTEGER && value.type == VALUE_REAL &&
            value.real != floor(value.real))
            value = value_null();
        if ((value.type && !condition_can_compare(CONDITION_EQUAL, column, &value)))
            return false;
        if (value.type)
            value_append_key(&index->key, value);
        else
            buffer_append_byte(&index->key, 0xff); /* NULL equals nothing, and this is no type */
    }
    return true;
}

static int by_word(const void *a, const void *b)
{
    const struct place *first = a, *second = b;

    return first->word != second->word ? (first->word > second->word) - (first->word < second->word)
                                       : (first->row->number > second->row->number) -
                                             (first->row->number < second->row->number);
}

static bool sort_chain(const struct join_index *index, struct chain *chain)
{
    size_t position = index->positions.items[index->plan->ordered_by];

    for (struct join_row *row = chain->first; row; row = row->next_with_key) {
        if (row->values[position].type &&
            !ARRAY_PUSH(chain->sorted, (struct place){value_word(row->values[position]), row})) {
            chain->sorted.count = 0;
            return false;
        }
    }
    if (chain->sorted.count)
        qsort(chain->sorted.items, chain->sorted.count, sizeof *chain->sorted.items, by_word);
    chain->first = chain->last = NULL;
    for (size_t i = chain->sorted.count; i--; chain->first = chain->sorted.items[i].row)
        chain->sorted.items[i].row->next_with_key = chain->first;
    return true;
}

/* The position of the first word beyond `word`, with `side` 1; or not before it, with -1. */
static size_t search(const struct chain *chain, int64_t word, int side)
{
    size_t low = 0, high = chain->sorted.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (side > 0 ? chain->sorted.items[middle].word <= word
                     : chain->sorted.items[middle].word < word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The bound may let in a row too many. False where SQLite would convert text. */
static bool find_bound(const struct column *column, sqlite3_value *operand, int side, int64_t *word)
{
    struct value value;

    if (!value_from_sqlite(operand, &value))
        return false;
    if (!value.type)
        *word = side > 0 ? INT64_MIN : INT64_MAX;
    else if (column->type == VALUE_INTEGER && value.type == VALUE_REAL)
        *word = word_to_integer(value_word(value));
    else if (!condition_can_compare(CONDITION_LESS, column, &value))
        return false;
    else
        *word = value_word(value) + (value.type == VALUE_REAL ? side : 0); /* there are two zeros */
    return true;
}

static struct join_match find_range(const struct plan *plan, const struct chain *chain,
                                    sqlite3_value **operands)
{
    size_t start = 0, end = chain->sorted.count;
    int64_t word;

    for (size_t i = 0; i < plan->constraints.count; i++) {
        const struct constraint *constraint = &plan->constraints.items[i];
        int side =
            (int)constraint->column == plan->ordered_by ? constraint_side(plan, constraint) : 0;

        if (!side ||
            !find_bound(&plan->table->columns.items[constraint->column], operands[i], side, &word))
            continue;

        size_t found = search(chain, word, side);
        start = side < 0 ? MAX(start, found) : start;
        end = side > 0 ? MIN(end, found) : end;
    }
    return (struct join_match){
        start < end ? chain->sorted.items[start].row : NULL,
        start < end && end < chain->sorted.count ? chain->sorted.items[end].row : NULL, true};
}

struct join_match join_index_find(struct join_index *index, sqlite3_value **operands)
{
    if (!make_key(index, operands) || !buffer_reserve(&index->key, 1))
        return (struct join_match){.row = index->first};

    struct chain *chain = map_find(&index->keys, index->key.data, index->key.size);
    if (chain && index->plan->ordered_by >= 0 && (!chain->last || sort_chain(index, chain)))
        return find_range(index->plan, chain, operands);
    return (struct join_match){chain ? chain->first : NULL, .by_key = true};
}

void join_index_free(struct join_index *index)
{
    MAP_EACH (struct chain, chain, &index->keys)
        free(chain->sorted.items);
    for (struct join_row *row = index->first, *next; row; row = next) {
        next = row->next_of_all;
        free(row);
    }
    map_free(&index->keys);
    map_free(&index->texts);
    free(index->positions.items);
    buffer_free(&index->key);
    *index = (struct join_index){0};
}
