#include "common/base/log.h"
#include "grm/analysis/standings.h"
#include "grm/cmd/command.h"

enum { EXIT_DEADLOCK = 1, EXIT_ERROR = 2 };

static size_t count_in(const standing_list *standings, enum process_state state)
{
    size_t count = 0;

    for (size_t i = 0; i < standings->count; i++)
        count += standings->items[i].state == state;
    return count;
}

static const char *verdict(const struct trace *trace, const standing_list *standings)
{
    if (count_in(standings, STATE_DEADLOCKED))
        return "Deadlock: some processes wait for what can never come.";
    if (count_in(standings, STATE_EXITED) == standings->count)
        return trace->finished ? "No deadlock: the job has ended."
                               : "No deadlock: no traced process is running.";
    if (count_in(standings, STATE_SILENT))
        return "No deadlock can be shown: there is no news of some processes.";
    return trace->finished ? "No deadlock was found at the moment when the job was stopped."
                           : "No deadlock was found.";
}

int hang_describe(struct trace_catalog *catalog, struct buffer *out, struct error *err)
{
    static const enum process_state order[] = {
        STATE_DEADLOCKED,    STATE_DIED,      STATE_SILENT, STATE_WAITING,
        STATE_COMMUNICATING, STATE_COMPUTING, STATE_EXITED};
    struct analysis *analysis = trace_catalog_analysis(catalog, err);
    standing_list standings = {0};
    int status = analysis ? standings_find(analysis, &standings, err) : -1;

    if (status == 0)
        buffer_printf(out, "%s\n", verdict(catalog->trace, &standings));
    for (size_t i = 0; status == 0 && i < COUNT_OF(order); i++) {
        if (!count_in(&standings, order[i]))
            continue;
        buffer_printf(out, "\n%s:\n", process_state_names[order[i]]);
        standings_describe(&standings, order[i], "  ", out);
    }
    status = status < 0 ? -1 : count_in(&standings, STATE_DEADLOCKED) > 0;
    standings_free(&standings);
    return status;
}

static int run(const struct options *options)
{
    struct trace_catalog catalog;
    struct buffer text = {0};
    struct error err;

    trace_catalog_init(&catalog, trace_open(options->operands[0], log_warning, &err));

    int status = catalog.trace ? hang_describe(&catalog, &text, &err) : -1;
    if (status >= 0 && options->format)
        status |=
            sql_print_result(&catalog, "SELECT * FROM Standing", options->format, stdout, &err);
    else if (status >= 0)
        print_lines(buffer_text(&text));
    buffer_free(&text);
    trace_catalog_free(&catalog);
    trace_close(catalog.trace);
    command_finish(status, &err);
    return status < 0 ? EXIT_ERROR : status ? EXIT_DEADLOCK : EXIT_SUCCESS;
}

const struct command hang_command = {
    "hang",
    "[--format grid|csv|json] FILE",
    "Say who waits for whom, in which call and since when, in a running or a killed job.\n\n"
    "It exits with 1 for a deadlock, 0 for none, and 2 on an error. With a format, it prints a row\n"
    "for each process.\n",
    "f",
    1,
    run,
};
