#include "common/compute/summary.h"

#include "common/base/pool.h"
#include "common/compute/group_order.h"
#include "common/compute/partial.h"
#include "common/table/builder.h"

struct summing {
    struct sweep sweep;
    const struct summary *summary;
    const struct tab *query;
    struct partial *partials[MAX_SWEEPERS];
};

struct merger {
    struct task task;
    struct partial *into, *from;
    struct selection scratch;
    bool is_done;
};

enum value_type summary_type(const struct summary *summary, size_t aggregate)
{
    enum value_type type = summary->operands[summary->aggregates[aggregate].operand]->type;

    switch (summary->aggregates[aggregate].kind) {
    case AGGREGATE_COUNT:
    case AGGREGATE_COUNT_DISTINCT:
        return VALUE_INTEGER;
    case AGGREGATE_TOTAL:
    case AGGREGATE_AVG:
        return VALUE_REAL;
    default:
        return type == VALUE_TIMESTAMP ? VALUE_TEXT : type;
    }
}

static bool take(struct sweep *sweep, size_t sweeper, struct selection *rows, size_t)
{
    struct summing *self = (struct summing *)sweep;
    struct partial **partial = &self->partials[sweeper];

    return *partial || (*partial = partial_create(self->summary, self->query))
               ? partial_add(*partial, rows)
               : selection_lacks_memory(rows);
}

static void merge_pair(struct task *task)
{
    struct merger *self = (struct merger *)task;

    self->is_done = partial_merge(self->into, self->from, &self->scratch);
    selection_free(&self->scratch);
}

/* Leaves all in the first. Each round halves their number, on as many cores as it has pairs. */
static int merge_all(struct partial **partials, struct error *err)
{
    size_t count = 0;
    int status = 1;

    for (size_t i = 0; i < MAX_SWEEPERS; i++) {
        struct partial *partial = partials[i];

        partials[i] = NULL;
        if (partial)
            partials[count++] = partial;
    }
    for (; status > 0 && count > 1; count -= count / 2) {
        struct merger mergers[MAX_SWEEPERS / 2];

        for (size_t i = 0; i < count / 2; i++) {
            mergers[i] =
                (struct merger){{.run = merge_pair}, partials[i], .from = partials[count - 1 - i]};
            if (i)
                pool_offer(&mergers[i].task);
        }
        for (size_t i = 0; i < count / 2; i++) {
            pool_await(&mergers[i].task);
            status = mergers[i].is_done ? status : sweep_outcome(&mergers[i].scratch, err);
        }
    }
    return status;
}

/* Returns 1, 0 if it gives up, or -1. */
static int add_row(const struct partial *partial, size_t group, struct builder *builder,
                   struct error *err)
{
    const struct summary *summary = partial->summary;
    struct value row[MAX_GROUP_KEYS + MAX_AGGREGATES], *value = row;
    char spellings[MAX_AGGREGATES][VALUE_SPELLING_SIZE];

    for (size_t k = 0; k < summary->key_count; k++)
        *value++ = groups_value(&partial->groups, group, k);
    for (size_t i = 0; i < summary->aggregate_count; i++, value++) {
        if (!partial_value(partial, group, summary->aggregates[i], value))
            return 0;
        if (value->type == VALUE_TIMESTAMP)
            *value = value_text(value_spell(*value, spellings[i]));
    }
    return builder_add_row(builder, row, err) < 0 ? -1 : 1;
}

static int write_groups(const struct partial *partial, const struct table *table, frame_list *out,
                        struct error *err)
{
    uint32_t *order = partial->summary->any_order ? NULL : groups_in_order(&partial->groups);
    struct builder builder = {0};
    int status = !order && !partial->summary->any_order              ? error_no_memory(err)
                 : builder_add_table(&builder, table, true, err) < 0 ? -1
                                                                     : 1;

    for (size_t i = 0; status > 0 && i < partial->groups.count; i++)
        if ((status = add_row(partial, order ? order[i] : i, &builder, err)) > 0 &&
            builder_spill(&builder, i + 1 == partial->groups.count, out, err) < 0)
            status = -1;
    builder_free(&builder);
    free(order);
    return status;
}

int summary_run(const struct summary *summary, const struct input *input, const struct table *table,
                frame_list *out, struct error *err)
{
    struct summing self = {{.take = take}, .summary = summary, .query = tab_at_work};
    struct selection scratch = {0};
    int status = sweep_run(&self.sweep, input, err);

    if (status > 0)
        status = merge_all(self.partials, err);
    if (status > 0 && !self.partials[0] &&
        !(self.partials[0] = partial_create(summary, self.query)))
        status = error_no_memory(err);
    if (status > 0)
        status = partial_settle(self.partials[0], &scratch)
                     ? write_groups(self.partials[0], table, out, err)
                     : sweep_outcome(&scratch, err);
    for (size_t i = 0; i < MAX_SWEEPERS; i++)
        partial_free(self.partials[i]);
    selection_free(&scratch);
    return status;
}

void summary_free(struct summary *summary)
{
    while (summary->key_count)
        formula_free(summary->keys[--summary->key_count]);
    while (summary->operand_count)
        formula_free(summary->operands[--summary->operand_count]);
}
