/* Blocks are compared by name, since lines move when a program is edited, and by their mean time in
 * a worker, which is what the run's length follows whatever the number of ranks. */
#include "common/base/log.h"
#include "common/db/query.h"
#include "common/table/builder.h"
#include "grm/analysis/words.h"
#include "grm/cmd/command.h"

#include <math.h>

#define WORKERS "(SELECT max(sum(Workers), 1) FROM Efficiency)"

static const char by_name[] =
    "SELECT 'the whole run', 1e0 * sum(ElapsedNs), 0e0, 1e0 * sum(Workers), '' FROM Efficiency "
    "HAVING count(*) UNION ALL "
    "SELECT coalesce(Name, ''), 1e0 * sum(Ns) / " WORKERS ", 1e0 * sum(Waited) / " WORKERS
    ", 1e0 * sum(Calls) / " WORKERS ", Site FROM "
    "(SELECT Name, Site, sum(SelfNs) AS Ns, sum(WaitNs) AS Waited, sum(Calls) AS Calls FROM "
    "Profile "
    "WHERE Name NOT IN ('MPI_Init', 'MPI_Init_thread') GROUP BY 1, 2) GROUP BY 1 HAVING max(Ns) >= "
    "0";

enum { NAME, TIME, WAIT, CALLS, SITE, MAX_LINES = 15 };

struct change {
    double times[2], waits[2], calls[2];
    char *name, *site; /* of the costliest, in the later trace if that has it */
};

static double real_at(const struct batch *batch, size_t column, size_t row)
{
    return batch_value(batch, column, row).type ? batch_value(batch, column, row).real : 0;
}

static int take_rows(struct map *changes, int side, const struct batch *batch, struct error *err)
{
    for (size_t row = 0; row < batch->rows; row++) {
        struct value name = batch_value(batch, NAME, row), site = batch_value(batch, SITE, row);
        struct change *change = map_obtain(changes, name.text, strlen(name.text), sizeof *change);

        if (!change)
            return error_no_memory(err);
        free(change->name);
        free(change->site);
        change->times[side] = real_at(batch, TIME, row);
        change->waits[side] = real_at(batch, WAIT, row);
        change->calls[side] = real_at(batch, CALLS, row);
        change->site = strdup(site.type ? site.text : "");
        if (!(change->name = strdup(name.text)) || !change->site)
            return error_no_memory(err);
    }
    return 1;
}

static int read_side(struct map *changes, int side, const char *path, struct error *err)
{
    struct trace_catalog catalog;
    struct batch batch = {0};

    trace_catalog_init(&catalog, trace_open(path, log_warning, err));

    struct query *query = catalog.trace ? query_open(by_name, &catalog.catalog, err) : NULL;
    int status = !query                       ? -1
                 : catalog.trace->event_count ? 1
                                              : error_set(err, "%s has no events", path);
    for (struct frame *frame; status > 0 && (status = query_next(query, &frame, err)) > 0;
         frame_release(frame))
        status = batch_load(&batch, frame, NULL, err) < 0 || batch_decode_all(&batch, err) < 0
                     ? -1
                     : take_rows(changes, side, &batch, err);
    batch_free(&batch);
    query_close(query);
    trace_catalog_free(&catalog);
    trace_close(catalog.trace);
    return status;
}

static int compare_changes(const void *a, const void *b)
{
    double first =
        fabs(((const struct change *)a)->times[1] - ((const struct change *)a)->times[0]);
    double second =
        fabs(((const struct change *)b)->times[1] - ((const struct change *)b)->times[0]);

    return (second > first) - (second < first);
}

static int add_row(struct builder *builder, const struct change *change, bool for_people,
                   struct error *err)
{
    const double figures[] = {change->times[1] - change->times[0], change->times[0],
                              change->times[1], change->waits[1] - change->waits[0]};
    struct value row[] = {value_text(change->name),
                          {0},
                          {0},
                          {0},
                          {0},
                          value_integer(llround(change->calls[0])),
                          value_integer(llround(change->calls[1])),
                          value_text(change->site)};
    struct words words[COUNT_OF(figures)];

    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        words[i] = say_duration(llround(figures[i]));
        row[1 + i] = for_people ? value_text(words[i].text) : value_integer(llround(figures[i]));
    }
    return builder_add_row(builder, row, err);
}

/* The first change is the whole run's, whose calls are its workers. */
static int print(struct change *changes, size_t count, const struct format *format,
                 struct error *err)
{
    static const char *const headings[][2] = {{"Name", "Name"},
                                              {"ChangeNs", "Change"},
                                              {"BeforeNs", "Before"},
                                              {"AfterNs", "After"},
                                              {"WaitChangeNs", "Of it waiting"},
                                              {"CallsBefore", "Calls before"},
                                              {"CallsAfter", "After"},
                                              {"Site", "Site"}};
    bool for_people = format == &grid_format;
    struct printer printer = {format, .out = stdout};
    struct builder builder = {0};
    int status = 0;

    qsort(changes + 1, count - 1, sizeof *changes, compare_changes);
    if (for_people)
        printf("The run took %s on %.0f workers, and then %s on %.0f. In the mean worker:\n",
               say_duration(llround(changes->times[0])).text, changes->calls[0],
               say_duration(llround(changes->times[1])).text, changes->calls[1]);
    for (size_t i = 0; status == 0 && i < COUNT_OF(headings); i++)
        status = builder_add_column(&builder, headings[i][for_people], VALUE_NULL, err);
    for (size_t i = 1; status == 0 && i < MIN(count, for_people ? MAX_LINES : BUILDER_ROWS); i++)
        status = add_row(&builder, &changes[i], for_people, err);

    struct frame *frame = status < 0 ? NULL
                                     : builder_finish(&builder, (struct frame_label){.table = ""},
                                                      COMPRESSION_NONE, err);
    status = frame ? printer_add(&printer, frame, err) : -1;
    frame_release(frame);
    builder_free(&builder);
    return printer_finish(&printer, status < 0 ? &(struct error){0} : err) | status;
}

static int run(const struct options *options)
{
    ARRAY(struct change) list = {0};
    struct map changes = {0};
    struct error err;
    int status = read_side(&changes, 0, options->operands[0], &err) < 0
                     ? -1
                     : read_side(&changes, 1, options->operands[1], &err);

    MAP_EACH (struct change, change, &changes)
        if (status == 0 && !ARRAY_PUSH(list, *change))
            status = error_no_memory(&err);
    if (status == 0 && list.count)
        status =
            print(list.items, list.count, options->format ? options->format : &grid_format, &err);
    MAP_EACH (struct change, change, &changes) {
        free(change->name);
        free(change->site);
    }
    map_free(&changes);
    free(list.items);
    return command_finish(status, &err);
}

const struct command diff_command = {
    "diff",
    "[--format grid|csv|json] BEFORE AFTER",
    "Rank what changed between two traces, which may have different numbers of ranks.\n\n"
    "It compares each block's own time, by name, in the mean worker.\n",
    "f",
    2,
    run,
};
