/* A trace as a database. */
#pragma once

#include "common/table/source.h"
#include "grm/merge/trace.h"

struct trace_source {
    struct frame_source rows; /* holds frames only for a table with a key */
    struct trace *trace;
    enum grm_table table; /* TABLE_COUNT for one of the program's own */
};

/* A table with a key has the newest row for each. Do not refresh the trace during a query. */
struct trace_catalog {
    struct catalog catalog;
    struct trace *trace;
    struct trace_source sources[TABLE_COUNT];
    struct map user_sources;
    struct analysis *analysis; /* once a table has needed it */
};

void trace_catalog_init(struct trace_catalog *catalog, struct trace *trace);
void trace_catalog_free(struct trace_catalog *catalog);
/* Forgets the tables that queries have read, for a trace that has been refreshed. */
void trace_catalog_renew(struct trace_catalog *catalog);
/* Brings it up to date, and lends it. */
struct analysis *trace_catalog_analysis(struct trace_catalog *catalog, struct error *err);

/* A pass for following: every row of the table as it comes, and events in order of time. */
struct cursor *trace_follow(struct trace *trace, const struct table *table, struct error *err);
