#include "grm/monitor/definitions.h"

/* The payload is copied first, since the process can change it. */
static void add_point(struct process *process, const struct definition *definition,
                      const char *payload, size_t size, int64_t now)
{
    char texts[16 * KIB + 3] = {0};
    size_t name_size = MIN(definition->name_size, size);

    memcpy(texts, payload, size);
    if (name_size)
        texts[name_size - 1] = '\0';

    const char *file = texts + name_size, *module = file + strlen(file) + 1;
    struct point *point = points_define(
        process->all_points,
        (struct point_definition){definition->kind,
                                  name_size ? texts : NULL,
                                  file,
                                  definition->count,
                                  {process->pid, module, definition->build, definition->address}},
        now);
    if (!ARRAY_PUSH(process->points, point))
        output_fail_for_memory(process->output);
}

static void publish_members(struct process *process, const struct definition *definition,
                            const int32_t *ranks, size_t size)
{
    for (size_t i = 0; i < MIN(definition->count, size / sizeof *ranks); i++)
        output_add_row(process->output, TABLE_CommMember,
                       (struct value[CommMember_COLUMNS]){
                           [CommMember_World] = value_integer(process->shared->world),
                           [CommMember_Comm] = value_integer(definition->number),
                           [CommMember_CommRank] = value_integer((int64_t)i),
                           [CommMember_Rank] = value_of_small(ranks[i]),
                       });
}

void definitions_read(struct process *process, int64_t now)
{
    size_t end = process->shared->definitions_size;

    end = MIN(end, process->layout.chunks - process->layout.definitions);
    if (!process->points.count && !ARRAY_PUSH(process->points, &process->output->nowhere))
        output_fail_for_memory(process->output);
    while (process->definitions_read + sizeof(struct definition) <= end) {
        const char *start = process->base + process->layout.definitions + process->definitions_read;
        struct definition definition = *(const volatile struct definition *)start;
        size_t size = definition.size - sizeof definition;

        if (definition.size < sizeof definition || definition.size % 8 ||
            definition.size > end - process->definitions_read)
            return;
        if (definition.kind != DEFINITION_COMM)
            add_point(process, &definition, start + sizeof definition, MIN(size, 16 * KIB), now);
        else if (process->definitions_read >= process->fixed.inherited_size)
            publish_members(process, &definition, (const int32_t *)(start + sizeof definition),
                            size);
        process->definitions_read += definition.size;
    }
}
