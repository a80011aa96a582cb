#include "grm/analysis/words.h"

#include <stdio.h>

enum { MAX_RANGES = 8 };

struct words say_duration(int64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double size = (double)ns;
    struct words words;
    size_t unit = 0;

    for (; unit + 1 < COUNT_OF(units) && (size >= 999.5 || size <= -999.5); unit++)
        size /= 1000;
    snprintf(words.text, sizeof words.text, size >= 999.5 || size <= -999.5 ? "%.0f %s" : "%.3g %s",
             size, units[unit]);
    return words;
}

static int64_t number_of(const struct trace_process *process)
{
    return process->rank == NONE ? process->number : process->rank;
}

struct words say_process(const struct trace_process *process)
{
    struct words words;

    snprintf(words.text, sizeof words.text, "%s %lld", process->rank == NONE ? "process" : "rank",
             (long long)number_of(process));
    return words;
}

static int compare(const void *a, const void *b)
{
    int64_t first = number_of(*(const struct trace_process *const *)a);
    int64_t second = number_of(*(const struct trace_process *const *)b);

    return (first > second) - (first < second);
}

void append_processes(struct buffer *out, process_list *processes)
{
    const struct trace_process **items = processes->items;
    size_t count = processes->count, ranges = 0;

    if (!count)
        return;
    qsort((void *)items, count, sizeof *items, compare);
    if (number_of(items[0]) == number_of(items[count - 1])) {
        buffer_append_text(out, say_process(items[0]).text);
        return;
    }
    for (size_t i = 1; i < count; i++)
        ranges += number_of(items[i]) > number_of(items[i - 1]) + 1;
    if (ranges >= MAX_RANGES) {
        buffer_printf(out, "%zu %s", count, items[0]->rank == NONE ? "processes" : "ranks");
        return;
    }
    buffer_append_text(out, items[0]->rank == NONE ? "processes " : "ranks ");
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first;
             last + 1 < count && number_of(items[last + 1]) <= number_of(items[last]) + 1;)
            last++;
        buffer_printf(out,
                      number_of(items[last]) > number_of(items[first]) ? "%s%lld-%lld" : "%s%lld",
                      first ? ", " : "", (long long)number_of(items[first]),
                      (long long)number_of(items[last]));
    }
}

void append_place(struct buffer *out, const struct name *name, const struct name *site)
{
    buffer_append_text(out, name ? name->text : "a block with no name");
    if (site)
        buffer_printf(out, " %s %s",
                      strchr(site->text, ':') && !strchr(site->text, '(') ? "at" : "in",
                      site->text);
}
