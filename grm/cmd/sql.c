#include "common/base/log.h"
#include "common/db/filter.h"
#include "common/db/query.h"
#include "grm/analysis/trace_catalog.h"
#include "grm/cmd/command.h"

/* Takes over `frame`, and passes on the failure of a NULL one. */
static int print(struct printer *printer, struct frame *frame, struct error *err)
{
    int status = frame ? printer_add(printer, frame, err) : -1;

    frame_release(frame);
    return status;
}

static int print_once(struct trace_catalog *catalog, const char *sql, struct printer *printer,
                      struct error *err)
{
    struct query *query = query_open(sql, &catalog->catalog, err);
    int status = query ? print(printer, query_heading(query, err), err) : -1;

    for (struct frame *frame; status == 0 && (status = query_next(query, &frame, err)) > 0;)
        status = print(printer, frame, err);
    query_close(query);
    return status;
}

int sql_print_result(struct trace_catalog *catalog, const char *sql, const struct format *format,
                     FILE *out, struct error *err)
{
    struct printer printer = {.format = format, .out = out};
    int status = print_once(catalog, sql, &printer, err);

    return printer_finish(&printer, status < 0 ? &(struct error){0} : err) | status;
}

static int print_available(struct cursor *cursor, struct filter *filter, struct printer *printer,
                           struct error *err)
{
    frame_list found = {0};
    int status = 0;

    for (struct frame *frame; status == 0 && (status = cursor->next(cursor, &frame, err)) > 0;) {
        status = filter_frame(filter, frame, &found, err);
        frame_release(frame);
        for (size_t i = 0; status == 0 && i < found.count; i++)
            status = printer_add(printer, found.items[i], err);
        frame_list_clear(&found);
    }
    frame_list_free(&found);
    return status;
}

/* A table of the program's own exists from its first row. */
static struct filter *open_when_defined(struct trace_catalog *catalog, const char *sql,
                                        struct error *err)
{
    struct filter *filter;

    for (bool told = false; !(filter = filter_open(sql, &catalog->catalog, err)); told = true) {
        if (catalog->trace->finished || !strstr(err->message, "no such table"))
            break;
        if (!told)
            log_line("%s; waiting for the job to define it", err->message);
        if (trace_wait(catalog->trace, err) < 0)
            break;
    }
    return filter;
}

static int print_following(struct trace_catalog *catalog, const char *sql, struct printer *printer,
                           struct error *err)
{
    struct trace *trace = catalog->trace;
    struct filter *filter = open_when_defined(catalog, sql, err);
    struct cursor *cursor = filter ? trace_follow(trace, filter_table(filter), err) : NULL;
    int status = cursor ? print(printer, query_heading(filter_query(filter), err), err) : -1;

    while (status == 0 && (status = print_available(cursor, filter, printer, err)) == 0 &&
           !trace->finished)
        status = trace_wait(trace, err);
    cursor_close(cursor);
    filter_close(filter);
    return status;
}

int sql_print(const char *path, const char *sql, const struct format *format, bool follow,
              struct error *err)
{
    struct trace *trace = trace_open(path, log_warning, err);
    struct printer printer = {.format = format, .out = stdout};
    struct trace_catalog catalog;
    struct error last;

    if (!trace)
        return -1;
    trace_catalog_init(&catalog, trace);

    int status = (follow ? print_following : print_once)(&catalog, sql, &printer, err);
    status |= printer_finish(&printer, status < 0 ? &last : err);
    trace_catalog_free(&catalog);
    trace_close(trace);
    return status;
}

static int run(const struct options *options)
{
    struct error err;

    return command_finish(sql_print(options->operands[0], options->operands[1],
                                    options->format ? options->format : &grid_format,
                                    options->follow, &err),
                          &err);
}

const struct command sql_command = {
    "sql",
    "[--format grid|csv|json] [--follow] FILE SQL",
    "Query a trace with any SELECT that SQLite knows.\n\n"
    "  --follow   print each row as it comes, until the job ends; no aggregates, joins or sorting\n\n"
    "The tables are Block, Message, Collective, Event, Process, State, CommMember, Source, Dropped,\n"
    "Job and Clock; those that the program made with GRM_ROW; and those of grm report: Finding,\n"
    "Efficiency, Wait, CriticalPath, Profile and Standing.\n"
    "To see a table's columns:  grm sql FILE 'SELECT * FROM Block LIMIT 1'\n",
    "fF",
    2,
    run,
};
