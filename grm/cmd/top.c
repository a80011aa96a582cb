#include "common/base/log.h"
#include "common/base/text.h"
#include "common/web/desktop.h"
#include "grm/analysis/standings.h"
#include "grm/cmd/command.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* A process's totals at one moment. */
struct counts {
    int64_t time, useful, messages;
};

typedef ARRAY(struct counts) count_list;

struct top {
    struct trace_catalog catalog;
    count_list before, now; /* by process index */
    struct winsize size;    /* zeroed if it is not a terminal */
};

static int count(struct top *top, const struct analysis *analysis, struct error *err)
{
    count_list spare = top->before;
    size_t processes = analysis->trace->processes.count + 1;

    top->before = top->now;
    top->now = spare;
    if (!ARRAY_RESERVE(top->now, processes) || !ARRAY_RESERVE(top->before, processes))
        return error_no_memory(err);
    memset(top->now.items, 0, processes * sizeof *top->now.items);
    EACH_STRAND (strand, analysis) {
        struct counts *counts = &top->now.items[strand->thread->process->index];

        counts->messages += strand->sent + strand->received;
        if (analysis_counts(analysis, strand)) {
            counts->time += strand_end(analysis, strand) - strand->start;
            counts->useful += strand_useful(analysis, strand);
        }
    }
    return 0;
}

static void print_line(const struct top *top, struct buffer *line)
{
    struct buffer shown = {0};

    text_append_printable(&shown, buffer_text(line));
    printf(top->size.ws_row ? "%s\033[K\n" : "%s\n", buffer_text(&shown));
    buffer_free(&shown);
    buffer_clear(line);
}

/* The rates are since the last picture, or else over the whole run. */
static void append_process(const struct top *top, const struct standing *standing,
                           struct buffer *line)
{
    struct counts now = top->now.items[standing->process->index],
                  before = top->before.items[standing->process->index];

    if (now.time <= before.time)
        before = (struct counts){0};

    double time = (double)MAX(now.time - before.time, 1);
    buffer_printf(
        line, "%-12s %-13s %6.0f%% %11.0f %9s  ", say_process(standing->process).text,
        process_state_names[standing->state],
        now.time ? MIN(MAX(100 - 100 * (double)(now.useful - before.useful) / time, 0), 100) : 0,
        (double)(now.messages - before.messages) * SECOND / time,
        standing->activity ? say_duration(standing->until - standing->since).text : "");
    if (standing->activity)
        append_place(line, standing->activity->name, standing->activity->site);
}

static int compare_standings(const void *a, const void *b)
{
    return trace_compare_ranks(&((const struct standing *)a)->process,
                               &((const struct standing *)b)->process);
}

static int show(struct top *top, struct error *err)
{
    const struct trace *trace = top->catalog.trace;
    struct analysis *analysis = trace_catalog_analysis(&top->catalog, err);
    standing_list standings = {0};
    struct buffer line = {0};
    int status =
        !analysis || count(top, analysis, err) < 0 ? -1 : standings_find(analysis, &standings, err);
    size_t shown = top->size.ws_row ? MIN(standings.count, (size_t)MAX(top->size.ws_row - 4, 1))
                                    : standings.count;

    if (status == 0) {
        qsort(standings.items, standings.count, sizeof *standings.items, compare_standings);
        fputs(top->size.ws_row ? "\033[H\033[?7l" : "", stdout); /* long lines are cut */
        buffer_printf(&line, "%s: %zu processes, %zu events, %s", trace->path, standings.count,
                      trace->event_count, trace->finished ? "ended" : "running");
        print_line(top, &line);
        buffer_printf(&line, "%-12s %-13s %7s %11s %9s  %s", "PROCESS", "STATE", "WAITING",
                      "MESSAGES/S", "FOR", "IN");
        print_line(top, &line);
        for (size_t i = 0; i < shown; i++) {
            append_process(top, &standings.items[i], &line);
            print_line(top, &line);
        }
        if (shown < standings.count)
            printf("and %zu more", standings.count - shown);
        fputs(top->size.ws_row ? "\033[J\033[?7h" : "", stdout);
    }
    buffer_free(&line);
    standings_free(&standings);
    return status < 0 ? -1 : fflush(stdout) ? error_system(err, "cannot write") : 0;
}

static int run(const struct options *options)
{
    sigset_t signals = stop_signals();
    struct top top = {0};
    struct error err;

    trace_catalog_init(&top.catalog, trace_open(options->operands[0], log_warning, &err));

    struct trace *trace = top.catalog.trace;
    int status = trace ? 0 : -1;
    while (status == 0) {
        if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &top.size) == 0 && !top.size.ws_row)
            top.size.ws_row = 24;
        if ((status = show(&top, &err)) < 0 || trace->finished || !top.size.ws_row)
            break;
        sigprocmask(SIG_BLOCK, &signals, NULL);
        if (sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 1}) > 0)
            break;
        status = trace_refresh(trace, &err);
    }
    free(top.before.items);
    free(top.now.items);
    trace_catalog_free(&top.catalog);
    trace_close(trace);
    return command_finish(status, &err);
}

const struct command top_command = {
    "top",
    "FILE",
    "Show each process's present call, its share of time in calls and waits, and its message "
    "rate.\n\n"
    "At a terminal it goes on every second, until the job ends or Ctrl-C. Otherwise it prints "
    "once.\n",
    "",
    1,
    run,
};
