#include "common/db/filter.h"

#include "common/sql/select.h"

/* The query runs again for each frame, on a table that holds only that frame. */
struct filter {
    struct catalog catalog;
    struct catalog *outer;
    struct frame_source input;
    const struct condition *where;
    struct query *query;
};

static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    struct catalog *outer = ((struct filter *)catalog)->outer;

    return outer->find(outer, vdb, name);
}

static struct source *open_input(struct catalog *catalog, const struct table *table,
                                 const struct condition *where, struct error *err)
{
    struct filter *filter = (struct filter *)catalog;

    if (filter->input.source.table) {
        error_set(err, "a continuous query reads only one table");
        return NULL;
    }
    frame_source_init(&filter->input, table);
    filter->where = where;
    return &filter->input.source;
}

static void pass_warning(struct catalog *catalog, const char *warning)
{
    struct catalog *outer = ((struct filter *)catalog)->outer;

    outer->warn(outer, warning);
}

static int run(struct filter *filter, frame_list *out, struct error *err)
{
    struct frame *frame;
    int status;

    while ((status = query_next(filter->query, &frame, err)) > 0)
        if ((status = frame_list_add(out, frame, err)) < 0)
            break;
    query_restart(filter->query);
    return status;
}

/* Only an aggregate gives a row for an empty table. */
static int check_result(struct filter *filter, struct error *err)
{
    frame_list rows = {0};
    int status = filter->input.source.table
                     ? run(filter, &rows, err)
                     : error_set(err, "a continuous query must read from a table");

    if (status == 0 && rows.count)
        status =
            error_set(err, "a continuous query sees each row alone, so it cannot use aggregates");
    frame_list_free(&rows);
    return status;
}

struct filter *filter_open(const char *sql, struct catalog *catalog, struct error *err)
{
    struct filter *filter = calloc(1, sizeof *filter);

    if (!filter) {
        error_no_memory(err);
        return NULL;
    }
    filter->catalog =
        (struct catalog){find_table, open_input, pass_warning, .cancelled = catalog->cancelled};
    filter->outer = catalog;
    if (sql_check_row_by_row(sql, err) == 0 &&
        (filter->query = query_open_repeatable(sql, &filter->catalog, err)) &&
        check_result(filter, err) == 0) {
        query_label(filter->query, filter_table(filter)->full_name);
        return filter;
    }
    filter_close(filter);
    return NULL;
}

void filter_close(struct filter *filter)
{
    if (!filter)
        return;
    query_close(filter->query);
    frame_list_free(&filter->input.frames);
    free(filter);
}

const struct table *filter_table(const struct filter *filter)
{
    return filter->input.source.table;
}

const struct condition *filter_condition(const struct filter *filter)
{
    return filter->where;
}

struct query *filter_query(struct filter *filter)
{
    return filter->query;
}

int filter_frame(struct filter *filter, struct frame *frame, frame_list *out, struct error *err)
{
    int status = frame_list_add(&filter->input.frames, frame_share(frame), err);

    if (status == 0)
        status = run(filter, out, err);
    frame_list_clear(&filter->input.frames);
    return status;
}
