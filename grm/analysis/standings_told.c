/* The standings in words, and as a table. */
#include "grm/analysis/sheet.h"
#include "grm/analysis/standings.h"

enum { MAX_EXAMPLES = 4 };

static bool are_alike(const struct standing *a, const struct standing *b)
{
    return a->state == b->state && a->process->world == b->process->world &&
           (a->activity == b->activity || a->state == STATE_EXITED);
}

/* Where they wait for different ones, the first few are spelt out. */
static void describe_needs(struct standing **alike, size_t count, const char *indent,
                           struct buffer *out)
{
    struct buffer first = {0}, other = {0};
    bool same = true;

    append_processes(&first, &alike[0]->needs);
    for (size_t i = 1; i < count && same; i++) {
        other.size = 0;
        append_processes(&other, &alike[i]->needs);
        same = !strcmp(buffer_text(&first), buffer_text(&other));
    }
    if (same && first.size)
        buffer_printf(out, ", waiting for %s", buffer_text(&first));
    for (size_t i = 0; !same && i < MIN(count, MAX_EXAMPLES); i++) {
        buffer_printf(out, i ? "; %.0s%s for " : "\n%s  %s waits for ", indent,
                      say_process(alike[i]->process).text);
        append_processes(out, &alike[i]->needs);
    }
    buffer_append_text(out, !same && count > MAX_EXAMPLES ? "; and so on\n" : "\n");
    for (size_t i = 0, shown = 0; i < count && shown < MAX_EXAMPLES; i++)
        if (alike[i]->hint.size &&
            (!i || strcmp(buffer_text(&alike[i]->hint), buffer_text(&alike[i - 1]->hint)) != 0) &&
            ++shown)
            buffer_printf(out, "%s  %s\n", indent, buffer_text(&alike[i]->hint));
    buffer_free(&first);
    buffer_free(&other);
}

static void describe_alike(struct standing **alike, size_t count, const char *indent,
                           struct buffer *out)
{
    const struct standing *first = alike[0];
    process_list processes = {0};
    int64_t shortest = INT64_MAX;

    for (size_t i = 0; i < count; i++) {
        out->failed |= !ARRAY_PUSH(processes, alike[i]->process);
        shortest = MIN(shortest, alike[i]->since == NONE ? 0 : alike[i]->until - alike[i]->since);
    }
    buffer_append_text(out, indent);
    append_processes(out, &processes);
    if (first->state != STATE_EXITED) {
        buffer_append_text(out, first->activity ? " in " : " outside any block");
        if (first->activity)
            append_place(out, first->activity->name, first->activity->site);
        buffer_printf(out, " for %s", say_duration(shortest).text);
    }
    describe_needs(alike, count, indent, out);
    free((void *)processes.items);
}

static int compare_ranks(const void *a, const void *b)
{
    return trace_compare_ranks(&(*(struct standing *const *)a)->process,
                               &(*(struct standing *const *)b)->process);
}

void standings_describe(standing_list *standings, enum process_state state, const char *indent,
                        struct buffer *out)
{
    struct standing **left = calloc(standings->count + 1, 2 * sizeof *left);
    size_t count = 0;

    out->failed |= !left;
    for (size_t i = 0; left && i < standings->count; i++)
        if (standings->items[i].state == state)
            left[count++] = &standings->items[i];
    if (count)
        qsort((void *)left, count, sizeof *left, compare_ranks);
    while (count) {
        struct standing **alike = left + standings->count + 1, *first = left[0];
        size_t found = 0, kept = 0;

        for (size_t i = 0; i < count; i++)
            *(are_alike(first, left[i]) ? &alike[found++] : &left[kept++]) = left[i];
        describe_alike(alike, found, indent, out);
        count = kept;
    }
    free((void *)left);
}

void fill_standings(struct sheet *sheet)
{
    standing_list standings = {0};

    sheet->failed = standings_find(sheet->analysis, &standings, sheet->err) < 0;
    for (size_t i = 0; !sheet->failed && i < standings.count; i++) {
        struct standing *standing = &standings.items[i];
        const struct activity *activity = standing->activity;
        struct buffer needs = {0};

        append_processes(&needs, &standing->needs);
        sheet_add(sheet,
                  (struct value[Standing_COLUMNS]){
                      [Standing_Process] = value_unless_none(standing->process->number),
                      [Standing_Rank] = value_unless_none(standing->process->rank),
                      [Standing_State] = value_text(process_state_names[standing->state]),
                      [Standing_Name] = value_of_name(activity ? activity->name : NULL),
                      [Standing_Site] = value_of_name(activity ? activity->site : NULL),
                      [Standing_StartNs] = value_unless_none(standing->since),
                      [Standing_DurationNs] = value_unless_none(
                          standing->since == NONE ? NONE : standing->until - standing->since),
                      [Standing_WaitsFor] = value_text(needs.size ? buffer_text(&needs) : NULL),
                      [Standing_Hint] =
                          value_text(standing->hint.size ? buffer_text(&standing->hint) : NULL),
                  });
        buffer_free(&needs);
    }
    standings_free(&standings);
}
