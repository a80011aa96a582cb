#include "common/db/query.h"

#include "common/base/number.h"
#include "common/db/statement.h"
#include "common/sql/select.h"
#include "common/sql/token.h"

struct query {
    struct catalog *catalog;
    struct statement *statement; /* NULL when the scan answers alone */
    struct scan scan;
    struct source *source;
    struct cursor *cursor;
    frame_list found;
};

struct query *query_open(const char *sql, struct catalog *catalog, struct error *err)
{
    struct query *query = calloc(1, sizeof *query);

    if (!query) {
        error_no_memory(err);
        return NULL;
    }
    query->catalog = catalog;
    if (strlen(sql) > SQL_MAX_SIZE)
        error_set(err, "a statement may be at most %zu MB long", SQL_MAX_SIZE / MIB);
    else if (sql_plan_scan(sql, catalog, &query->scan))
        query->source = catalog->open(catalog, query->scan.table, query->scan.where, err);
    else
        query->statement = statement_open(sql, catalog, err);
    if (query->source || query->statement)
        return query;
    query_close(query);
    return NULL;
}

struct frame *query_heading(struct query *query, struct error *err)
{
    struct builder *builder =
        query->statement ? statement_builder(query->statement) : &query->scan.builder;

    return builder_finish(builder, (struct frame_label){.table = ""}, COMPRESSION_NONE, err);
}

const struct column *query_origin(const struct query *query, size_t column)
{
    return query->statement ? statement_origin(query->statement, column)
                            : &query->scan.table->columns.items[query->scan.outputs.items[column]];
}

int query_next(struct query *query, struct frame **frame, struct error *err)
{
    if (query->statement)
        return statement_next(query->statement, frame, err);
    if (!query->cursor && !(query->cursor = query->source->open(query->source, err)))
        return -1;
    while (!query->found.count) {
        struct frame *input;
        int status = query->cursor->next(query->cursor, &input, err);

        if (status <= 0)
            return status;
        status = scan_frame(&query->scan, input, &query->found, err);
        frame_release(input);
        if (status < 0 && catalog_pass_over(query->catalog, err) < 0)
            return -1;
    }
    *frame = query->found.items[--query->found.count];
    return 1;
}

void query_restart(struct query *query)
{
    if (query->statement)
        statement_restart(query->statement);
    cursor_close(query->cursor);
    query->cursor = NULL;
}

void query_close(struct query *query)
{
    if (!query)
        return;
    query_restart(query);
    statement_close(query->statement);
    scan_free(&query->scan);
    frame_list_free(&query->found);
    free(query);
}
