#include "consumer/mediator.h"

#include "consumer/snapshot.h"

enum { MAX_WARNINGS_SIZE = 2000 };

static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    struct error unknown;

    return schema_find(((struct mediator *)catalog)->schema, vdb, name, &unknown);
}

/* A table that is named twice is opened without a condition, so one snapshot serves both. */
static struct source *open_table(struct catalog *catalog, const struct table *table,
                                 const struct condition *where, struct error *err)
{
    struct mediator *mediator = (struct mediator *)catalog;
    struct snapshot *snapshot =
        map_obtain(&mediator->snapshots, &table, sizeof(const struct table *), sizeof *snapshot);

    if (!snapshot) {
        error_no_memory(err);
        return NULL;
    }
    if (snapshot->mediator)
        return &snapshot->rows.source;
    return snapshot_take(snapshot, mediator, table, where, err) < 0 ? NULL : &snapshot->rows.source;
}

static void take_warning(struct catalog *catalog, const char *warning)
{
    mediator_warn((struct mediator *)catalog, warning);
}

void mediator_init(struct mediator *mediator, struct schema *schema, struct registry *registry,
                   enum query_type type, int64_t since)
{
    *mediator = (struct mediator){
        .catalog = {.find = find_table, .open = open_table, .warn = take_warning},
        .schema = schema,
        .registry = registry,
        .type = type,
        .since = since,
    };
}

void mediator_release(struct mediator *mediator)
{
    MAP_EACH (struct snapshot, snapshot, &mediator->snapshots)
        snapshot_free(snapshot);
    map_free(&mediator->snapshots);
}

void mediator_free(struct mediator *mediator)
{
    mediator_release(mediator);
    buffer_free(&mediator->warnings);
}

void mediator_warn(struct mediator *mediator, const char *warning)
{
    struct buffer *all = &mediator->warnings;

    if (all->size < MAX_WARNINGS_SIZE && !strstr(buffer_text(all), warning))
        buffer_printf(all, "%s%s", all->size ? "; " : "", warning);
}
