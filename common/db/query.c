#include "common/db/query.h"

#include "common/base/number.h"
#include "common/compute/picking.h"
#include "common/db/explanation.h"
#include "common/db/reduction.h"
#include "common/db/statement.h"
#include "common/sql/select.h"

struct query {
    struct catalog *catalog;
    struct reduction reduction; /* if that has stages, the rest of the query is for its statement */
    char *whole;                /* the statement, until the reduction has run */
    struct statement *statement; /* NULL when the scan answers alone */
    struct scan scan;
    struct picking picking;
};

static int open_source(struct query *query, struct catalog *catalog, struct error *err)
{
    query->picking = (struct picking){
        &query->scan, catalog->open(catalog, query->scan.table, query->scan.where, err),
        .catalog = catalog};
    return query->picking.source ? 0 : -1;
}

static int prepare(struct query *query, const char *sql, struct catalog *catalog, struct error *err)
{
    if (sql_plan_scan(sql, catalog, &query->scan))
        return open_source(query, catalog, err);
    return (query->statement = statement_open(sql, catalog, err)) ? 0 : -1;
}

static void unprepare(struct query *query)
{
    query_restart(query);
    statement_close(query->statement);
    scan_free(&query->scan);
    reduction_free(&query->reduction);
    query->statement = NULL;
}

static struct builder *result_builder(struct query *query)
{
    return query->statement ? statement_builder(query->statement) : &query->scan.builder;
}

/* A column is named by its text, which a subquery's reduction changes. */
static int restore_names(struct query *query, const char *sql, struct error *err)
{
    struct statement *whole = statement_open(sql, query->catalog, err);
    struct builder *own = result_builder(query), *right = whole ? statement_builder(whole) : NULL;

    for (size_t i = 0; right && i < MIN(own->columns.count, right->columns.count); i++) {
        char *name = own->columns.items[i].name;

        own->columns.items[i].name = right->columns.items[i].name;
        right->columns.items[i].name = name;
    }
    statement_close(whole);
    return right ? 0 : -1;
}

/* A fault is reported as SQLite finds it in the user's own text. */
static int plan(struct query *query, const char *sql, struct error *err)
{
    struct reduction *reduction = &query->reduction;

    if (sql_plan_scan(sql, query->catalog, &query->scan))
        return open_source(query, query->catalog, err);

    int status = reduction_plan(reduction, sql, query->catalog, err);
    if (status > 0 && prepare(query, reduction->rest.data, &reduction->catalog, err) == 0 &&
        (query->whole = strdup(sql)))
        return reduction->is_partial ? restore_names(query, sql, err) : 0;
    unprepare(query);
    return status < 0 ? -1 : prepare(query, sql, query->catalog, err);
}

static struct query *create(const char *sql, struct catalog *catalog, bool reduces,
                            struct error *err)
{
    struct query *query = calloc(1, sizeof *query);

    if (!query) {
        error_no_memory(err);
        return NULL;
    }
    query->catalog = catalog;
    if (strlen(sql) > SQL_MAX_SIZE)
        error_set(err, "a statement may be at most %zu MB long", SQL_MAX_SIZE / MIB);
    else if ((reduces ? plan(query, sql, err) : prepare(query, sql, catalog, err)) == 0)
        return query;
    query_close(query);
    return NULL;
}

void query_explain(const struct query *query)
{
    const struct reduction *reduction = &query->reduction;

    for (size_t i = 0; i < reduction->stage_count; i++) {
        struct stage *stage = reduction->stages[i];

        explain(query->catalog, "scan", "%s from %s: %s", stage->table.name,
                stage->input.source->table->name, buffer_text(&stage->work));
    }
    if (query->statement)
        explain(query->catalog, "SQLite", "%s",
                reduction->stage_count ? reduction->rest.data : "the whole statement");
    else
        explain_where(query->catalog, "scan", "pick the columns and rows", query->scan.table,
                      query->scan.where);
}

struct query *query_open(const char *sql, struct catalog *catalog, struct error *err)
{
    if (!sql_explained(sql))
        return create(sql, catalog, true, err);
    catalog->explanation = &(struct explanation){0};

    struct query *query = create(sql_explained(sql), catalog, true, err);
    if (query)
        query_explain(query);

    char *steps = explanation_end(catalog, query ? 0 : -1, err);
    query_close(query);
    query = steps ? create(steps, catalog, false, err) : NULL;
    free(steps);
    return query;
}

struct query *query_open_repeatable(const char *sql, struct catalog *catalog, struct error *err)
{
    return create(sql, catalog, false, err);
}

struct frame *query_heading(struct query *query, struct error *err)
{
    return builder_finish(result_builder(query), (struct frame_label){.table = ""},
                          COMPRESSION_NONE, err);
}

const struct column *query_origin(const struct query *query, size_t column)
{
    const struct column *origin =
        query->statement ? statement_origin(query->statement, column)
                         : &query->scan.table->columns.items[query->scan.outputs.items[column]];

    return origin && !origin->is_computed ? origin : NULL;
}

void query_label(struct query *query, const char *table)
{
    if (query->statement)
        statement_label(query->statement, table);
}

static int reduce(struct query *query, struct error *err)
{
    int status = reduction_run(&query->reduction, err);

    if (status == 0) {
        unprepare(query);
        status = prepare(query, query->whole, query->catalog, err);
    }
    free(query->whole);
    query->whole = NULL;
    return status;
}

int query_next(struct query *query, struct frame **frame, struct error *err)
{
    if (query->whole && reduce(query, err) < 0)
        return -1;
    return query->statement ? statement_next(query->statement, frame, err)
                            : picking_next(&query->picking, frame, err);
}

void query_restart(struct query *query)
{
    if (query->statement)
        statement_restart(query->statement);
    picking_stop(&query->picking);
}

void query_close(struct query *query)
{
    if (!query)
        return;
    unprepare(query);
    free(query->whole);
    free(query);
}
