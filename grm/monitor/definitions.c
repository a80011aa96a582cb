#include "grm/monitor/definitions.h"

static void add_point(struct process *process, const struct definition *definition,
                      const char *payload, size_t size)
{
    struct buffer name = {0}, site = {0};
    size_t name_size = MIN(definition->name_size, size);

    buffer_append(&name, payload, name_size);
    buffer_append(&site, payload + name_size, strnlen(payload + name_size, size - name_size));
    if (site.size)
        buffer_printf(&site, ":%u", definition->count);

    struct point *point = output_point(process->output, name_size ? buffer_text(&name) : NULL,
                                       site.size ? buffer_text(&site) : NULL);
    if (name.failed || site.failed || !ARRAY_PUSH(process->points, point))
        output_fail_for_memory(process->output);
    buffer_free(&name);
    buffer_free(&site);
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

void definitions_read(struct process *process)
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
        if (definition.kind == DEFINITION_POINT)
            add_point(process, &definition, start + sizeof definition, MIN(size, 16 * KIB));
        else if (process->definitions_read >= process->fixed.inherited_size)
            publish_members(process, &definition, (const int32_t *)(start + sizeof definition),
                            size);
        process->definitions_read += definition.size;
    }
}
