#include "grm/merge/members.h"

static int add_rows(struct members *members, struct batch *batch, struct error *err)
{
    for (size_t row = 0; row < batch->rows; row++) {
        int64_t key[] = {integer_or_none(batch_value(batch, CommMember_World, row)),
                         integer_or_none(batch_value(batch, CommMember_Comm, row))};
        rank_list *ranks = map_obtain(&members->comms, key, sizeof key, sizeof *ranks);

        if (!ranks ||
            !ARRAY_PUSH(*ranks, integer_or_none(batch_value(batch, CommMember_Rank, row))))
            return error_no_memory(err);
    }
    return 0;
}

int members_read(struct members *members, struct trace *trace, struct error *err)
{
    MAP_EACH (struct trace_process, process, &trace->processes) {
        int64_t key[] = {process->world, process->rank};
        const struct trace_process **entry =
            map_obtain(&members->processes, key, sizeof key, sizeof *entry);

        if (!entry)
            return error_no_memory(err);
        *entry = process;
    }
    for (size_t i = 0; i < trace->places[TABLE_CommMember].count; i++)
        if (trace_load(trace, TABLE_CommMember, i, err) < 0
                ? trace_pass_over(trace, err) < 0
                : add_rows(members, &trace->batch, err) < 0)
            return -1;
    return 0;
}

void members_free(struct members *members)
{
    MAP_EACH (rank_list, ranks, &members->comms)
        free(ranks->items);
    map_free(&members->comms);
    map_free(&members->processes);
}

const struct trace_process *members_process(const struct members *members, int64_t world,
                                            int64_t rank)
{
    const struct trace_process **entry =
        rank == NONE ? NULL
                     : map_find(&members->processes, (int64_t[]){world, rank}, 2 * sizeof rank);

    return entry ? *entry : NULL;
}

const rank_list *members_of(const struct members *members, int64_t world, int64_t comm)
{
    return map_find(&members->comms, (int64_t[]){world, comm}, 2 * sizeof comm);
}
