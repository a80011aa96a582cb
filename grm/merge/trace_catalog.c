#include "grm/merge/trace_catalog.h"

#include "grm/merge/derived.h"
#include "grm/merge/stored.h"

#include <strings.h>

static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    int table = grm_table_named(name);

    (void)catalog;
    return table < 0 || strchr(name, '.') || (vdb && strcasecmp(vdb, "grm") != 0)
               ? NULL
               : grm_table(table);
}

static struct cursor *open_pass(struct source *source, struct error *err)
{
    struct trace_source *self = (struct trace_source *)source;

    return (self->table < PUBLISHED_TABLE_COUNT ? stored_open : derived_open)(self->trace,
                                                                              self->table, err);
}

static double estimate_rows(const struct trace *trace, enum grm_table table)
{
    static const double share_of_events[TABLE_COUNT] = {
        [TABLE_Event] = 1, [TABLE_Block] = 0.3, [TABLE_Message] = 0.1, [TABLE_Collective] = 0.03};

    return (double)trace->processes.count + share_of_events[table] * (double)trace->event_count;
}

static struct source *open_table(struct catalog *catalog, const struct table *table,
                                 const struct condition *where, struct error *err)
{
    struct trace_catalog *self = (struct trace_catalog *)catalog;
    enum grm_table which = grm_table_named(table->name);
    struct trace_source *source = &self->sources[which];

    (void)where;
    if (source->trace)
        return &source->rows.source;
    frame_source_init(&source->rows, table);
    source->rows.source.rows = estimate_rows(self->trace, which);
    source->trace = self->trace;
    source->table = which;
    if (!table_has_key(table))
        source->rows.source.open = open_pass;
    else if (stored_latest(self->trace, which, &source->rows.frames, err) < 0)
        return NULL;
    return &source->rows.source;
}

static void take_warning(struct catalog *catalog, const char *warning)
{
    trace_warn(((struct trace_catalog *)catalog)->trace, "%s", warning);
}

void trace_catalog_init(struct trace_catalog *catalog, struct trace *trace)
{
    *catalog = (struct trace_catalog){
        {.find = find_table, .open = open_table, .warn = take_warning}, .trace = trace};
}

void trace_catalog_free(struct trace_catalog *catalog)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        frame_list_free(&catalog->sources[i].rows.frames);
}

struct cursor *trace_follow(struct trace *trace, const struct table *table, struct error *err)
{
    enum grm_table which = grm_table_named(table->name);
    bool as_stored = which < PUBLISHED_TABLE_COUNT && which != TABLE_Event;

    return (as_stored ? stored_open : derived_open)(trace, which, err);
}
