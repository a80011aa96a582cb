#include "grm/analysis/trace_catalog.h"

#include "grm/analysis/sheet.h"
#include "grm/merge/cached.h"
#include "grm/merge/derived.h"
#include "grm/merge/stored.h"
#include "grm/merge/user_tables.h"

#include <strings.h>

struct user_source {
    struct table table;
    struct trace_source source;
};

static struct cursor *open_pass(struct source *source, struct error *err)
{
    struct trace_source *self = (struct trace_source *)source;

    if (self->table == TABLE_COUNT)
        return user_tables_open(self->trace, source->table, err);
    return (self->table < PUBLISHED_TABLE_COUNT &&
                    !(self->table == TABLE_Event && self->trace->clock_error)
                ? stored_open
                : cached_open)(self->trace, self->table, err);
}

static const struct table *find_user_table(struct trace_catalog *self, const char *name)
{
    MAP_EACH (struct user_source, user, &self->user_sources)
        if (!strcasecmp(user->table.name, name))
            return &user->table;

    struct user_source *user = map_obtain(&self->user_sources, name, strlen(name), sizeof *user);
    if (user && user_tables_find(self->trace, name, &user->table, &(struct error){0}) > 0) {
        user->source = (struct trace_source){
            {.source = {&user->table, (double)self->trace->event_count, open_pass}},
            self->trace,
            TABLE_COUNT};
        return &user->table;
    }
    if (user) {
        table_free(&user->table);
        map_remove(&self->user_sources, user);
    }
    return NULL;
}

static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    int table = grm_table_named(name);

    if (strchr(name, '.') || (vdb && strcasecmp(vdb, "grm") != 0))
        return NULL;
    return table < 0 ? find_user_table((struct trace_catalog *)catalog, name) : grm_table(table);
}

static double estimate_rows(const struct trace *trace, enum grm_table table)
{
    static const double share_of_events[TABLE_COUNT] = {
        [TABLE_Event] = 1, [TABLE_Block] = 0.3, [TABLE_Message] = 0.1, [TABLE_Collective] = 0.03};

    return (double)trace->processes.count + share_of_events[table] * (double)trace->event_count;
}

static struct source *open_table(struct catalog *catalog, const struct table *table,
                                 const struct condition *, struct error *err)
{
    struct trace_catalog *self = (struct trace_catalog *)catalog;
    int which = grm_table_named(table->name);

    if (which < 0)
        return &((struct user_source *)table)->source.rows.source;

    struct trace_source *source = &self->sources[which];
    if (source->trace)
        return &source->rows.source;
    frame_source_init(&source->rows, table);
    source->rows.source.rows = estimate_rows(self->trace, which);
    source->table = which;
    if (which < FIRST_ANALYSIS_TABLE && !table_has_key(table))
        source->rows.source.open = open_pass;
    else if (which < FIRST_ANALYSIS_TABLE
                 ? stored_latest(self->trace, which, &source->rows.frames, err) < 0
                 : !trace_catalog_analysis(self, err) ||
                       sheet_make(self->analysis, which, &source->rows.frames, err) < 0)
        return NULL;
    source->trace = self->trace;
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

void trace_catalog_renew(struct trace_catalog *catalog)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        frame_list_free(&catalog->sources[i].rows.frames);
    MAP_EACH (struct user_source, user, &catalog->user_sources)
        table_free(&user->table);
    map_free(&catalog->user_sources);
    memset(catalog->sources, 0, sizeof catalog->sources);
}

void trace_catalog_free(struct trace_catalog *catalog)
{
    trace_catalog_renew(catalog);
    analysis_free(catalog->analysis);
}

struct analysis *trace_catalog_analysis(struct trace_catalog *catalog, struct error *err)
{
    if (!catalog->analysis && !(catalog->analysis = analysis_create(catalog->trace, err)))
        return NULL;
    return analysis_advance(catalog->analysis, err) < 0 ? NULL : catalog->analysis;
}

struct cursor *trace_follow(struct trace *trace, const struct table *table, struct error *err)
{
    int which = grm_table_named(table->name);
    bool as_stored = which < PUBLISHED_TABLE_COUNT && which != TABLE_Event;

    if (which < 0)
        return user_tables_open(trace, table, err);
    if (which >= FIRST_ANALYSIS_TABLE) {
        error_set(err, "%s is about the whole run so far, and cannot be followed", table->name);
        return NULL;
    }
    return as_stored ? stored_open(trace, which, err)
                     : derived_open(trace, which, MERGE_BY_TIME, COMPRESSION_NONE, err);
}
