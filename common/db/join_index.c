#include "common/db/join_index.h"

#include "common/base/number.h"

#define MAX_SIZE (2 * GIB)

/* A record of `keys`. */
struct chain {
    struct join_row *first, *last;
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
    size_t width = 0;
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
        if (index->size + index->keys.count * 100 > MAX_SIZE)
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
        if (!value_from_sqlite(operands[i], &value) ||
            (value.type && !condition_can_compare(CONDITION_EQUAL, column, &value)))
            return false;
        if (value.type)
            value_append_key(&index->key, value);
        else
            buffer_append_byte(&index->key, 0xff); /* NULL equals nothing, and this is no type */
    }
    return true;
}

const struct join_row *join_index_find(struct join_index *index, sqlite3_value **operands,
                                       bool *by_key)
{
    *by_key = make_key(index, operands) && buffer_reserve(&index->key, 1);
    if (!*by_key)
        return index->first;

    const struct chain *chain = map_find(&index->keys, index->key.data, index->key.size);
    return chain ? chain->first : NULL;
}

void join_index_free(struct join_index *index)
{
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
