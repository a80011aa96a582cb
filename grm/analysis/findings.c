/* The few things that cost a job most, in words. */
#include "grm/analysis/sheet.h"
#include "grm/analysis/standings.h"
#include "grm/analysis/waits.h"

#include <ctype.h>

/* Less than this is the noise of any machine. */
#define LEAST_SHARE 0.05
#define LEAST_COST (20 * MILLISECOND)
/* A program has to communicate, so that is worth a word only when it takes more. */
#define LEAST_TRANSFER_SHARE 0.25
enum { MAX_FINDINGS = 5 };

struct finding {
    const char *kind;
    int64_t cost;
    bool is_fatal;
    const struct trace_process *culprit;
    const struct activity *cause, *call;
    const struct trace_process *witness; /* where the evidence is */
    int64_t start, duration;
    struct buffer text;
};

struct findings {
    struct analysis *analysis;
    ARRAY(struct finding) all;
    int64_t capacity; /* the time of all workers together */
    size_t workers;
    bool failed;
};

static void add(struct findings *findings, struct finding finding)
{
    buffer_text(&finding.text);
    if (!finding.text.failed && ARRAY_PUSH(findings->all, finding)) {
        *finding.text.data = (char)toupper((unsigned char)*finding.text.data);
        return;
    }
    findings->failed = true;
    buffer_free(&finding.text);
}

static bool matters(const struct findings *findings, int64_t cost, double least_share)
{
    return cost >= LEAST_COST && (double)cost >= least_share * (double)findings->capacity;
}

static void append_cost(const struct findings *findings, struct finding *finding)
{
    buffer_printf(&finding->text, ". That costs %s, %.0f%% of all the time.",
                  say_duration(finding->cost).text,
                  100.0 * (double)finding->cost / (double)findings->capacity);
}

static int64_t mean_of_others(const struct findings *findings, const struct strand *culprit,
                              size_t activity)
{
    int64_t sum = 0;

    EACH_STRAND(strand, findings->analysis)
    sum += strand != culprit && analysis_counts(findings->analysis, strand)
               ? strand_spent(strand, activity).time
               : 0;
    return sum / (int64_t)MAX(findings->workers - 1, 1);
}

static int64_t excess(const struct findings *findings, const struct strand *culprit,
                      size_t activity)
{
    return strand_spent(culprit, activity).time - mean_of_others(findings, culprit, activity);
}

/* What took most of the culprit's time may take as long in everyone else, and so be innocent. */
static const struct activity *blame(const struct findings *findings, const struct strand *culprit,
                                    size_t voted, int64_t delay)
{
    const struct timeline *timeline = &findings->analysis->timeline;
    int64_t most = delay / 2;

    if (excess(findings, culprit, voted) >= delay / 4)
        return timeline->activities.items[voted];
    for (size_t i = 0; i < timeline->activities.count; i++) {
        if (timeline->activities.items[i]->class == CALL_OWN &&
            strand_spent(culprit, i).time > most && excess(findings, culprit, i) > most) {
            most = excess(findings, culprit, i);
            voted = i;
        }
    }
    return timeline->activities.items[voted];
}

/* The waits of one kind in one call. */
struct wait_group {
    int64_t time;
    const struct wait_total *worst, *longest;
};

static void list_waiters(struct findings *findings, const struct wait_group *group,
                         const struct activity *call, process_list *waiters)
{
    EACH_STRAND(strand, findings->analysis)
    {
        const struct strand *last = call->class == CALL_FINISH && strand->finish_call == call
                                        ? waits_last_to_finish(findings->analysis, strand)
                                        : NULL;
        int64_t waited =
            last ? last->finish - strand->finish : strand_spent(strand, call->index).waited;

        if (waited * 4 * (int64_t)findings->workers > group->time)
            findings->failed |= !ARRAY_PUSH(*waiters, strand->thread->process);
    }
}

static void find_wait(struct findings *findings, const struct wait_group *group)
{
    const struct analysis *analysis = findings->analysis;
    struct wait_key key = group->worst->key;
    const struct strand *culprit = &analysis->strands.items[key.cause.thread];
    struct finding finding = {
        wait_kind_names[key.kind],
        group->time,
        false,
        culprit->thread->process,
        .call = analysis->timeline.activities.items[key.activity],
        .witness = analysis->strands.items[group->longest->longest_thread].thread->process,
        .start = group->longest->longest_start,
        .duration = group->longest->longest};
    process_list waiters = {0};

    list_waiters(findings, group, finding.call, &waiters);
    finding.cause = blame(findings, culprit, key.cause.activity,
                          group->worst->time / (int64_t)MAX(waiters.count, 1));

    bool is_sole = group->worst->time > group->time / 4 * 3;
    bool is_serial = is_sole && waiters.count + 1 == findings->workers &&
                     (key.kind == WAIT_COLLECTIVE || waiters.count > 1) &&
                     mean_of_others(findings, culprit, finding.cause->index) * 20 <
                         strand_spent(culprit, finding.cause->index).time;
    finding.kind = is_serial                     ? "serial phase"
                   : key.kind == WAIT_COLLECTIVE ? "imbalance"
                                                 : finding.kind;
    buffer_printf(&finding.text, "%s: ", finding.kind);
    append_processes(&finding.text, &waiters);
    buffer_printf(&finding.text, " wait%s in ", waiters.count == 1 ? "s" : "");
    append_place(&finding.text, finding.call->name, finding.call->site);
    buffer_printf(&finding.text, "%s %s is %s in ", is_sole ? " while" : ", most often while",
                  say_process(finding.culprit).text, is_serial ? "alone" : "still");
    append_place(&finding.text, finding.cause->name, finding.cause->site);
    append_cost(findings, &finding);
    add(findings, finding);
    free((void *)waiters.items);
}

static void find_waits(struct findings *findings)
{
    struct map totals = {0}, groups = {0};

    findings->failed |= !waits_total(findings->analysis, &totals);
    MAP_EACH (struct wait_total, total, &totals) {
        struct wait_group *group =
            map_obtain(&groups, &total->key, offsetof(struct wait_key, cause), sizeof *group);

        if ((findings->failed |= !group))
            break;
        group->time += total->time;
        group->worst = group->worst && group->worst->time >= total->time ? group->worst : total;
        group->longest =
            group->longest && group->longest->longest >= total->longest ? group->longest : total;
    }
    MAP_EACH (struct wait_group, group, &groups)
        if (group->worst && matters(findings, group->time, LEAST_SHARE))
            find_wait(findings, group);
    map_free(&groups);
    map_free(&totals);
}

static void find_costly_call(struct findings *findings, const struct activity *call)
{
    bool in_openmp = call->class == CALL_OPENMP_WAIT;
    struct finding finding = {in_openmp                  ? "OpenMP wait"
                              : call->class == CALL_FILE ? "file access"
                                                         : "communication",
                              .call = call, .cause = call, .start = NONE, .duration = NONE};
    int64_t calls = 0;

    EACH_STRAND(strand, findings->analysis)
    {
        struct spent spent = strand_spent(strand, call->index);

        if (analysis_counts(findings->analysis, strand)) {
            finding.cost += spent.time - spent.waited;
            calls += spent.calls;
        }
    }
    if (!calls || !matters(findings, finding.cost, in_openmp ? LEAST_SHARE : LEAST_TRANSFER_SHARE))
        return;
    buffer_printf(&finding.text, "%s: ", finding.kind);
    append_place(&finding.text, call->name, call->site);
    buffer_printf(
        &finding.text, " takes %s in each of %lld calls%s", say_duration(finding.cost / calls).text,
        (long long)calls,
        in_openmp || call->class == CALL_FILE ? "" : ", apart from any wait for another process");
    append_cost(findings, &finding);
    add(findings, finding);
}

static void find_fatal(struct findings *findings, standing_list *standings,
                       enum process_state state, const char *kind)
{
    struct finding finding = {kind, .is_fatal = true};
    struct buffer lines = {0};

    for (size_t i = 0; i < standings->count; i++) {
        const struct standing *standing = &standings->items[i];

        if (standing->state != state || standing->since == NONE)
            continue;
        finding.cost += state == STATE_DEADLOCKED ? standing->until - standing->since : 0;
        if (!finding.witness || (finding.call && finding.call->class == CALL_FINISH))
            finding = (struct finding){kind,
                                       finding.cost,
                                       true,
                                       standing->process,
                                       standing->activity,
                                       standing->activity,
                                       standing->process,
                                       standing->since,
                                       .duration = standing->until - standing->since};
    }
    if (!finding.witness)
        return;
    standings_describe(standings, state, "", &lines);
    buffer_printf(&finding.text, "%s: ", kind);
    for (const char *at = buffer_text(&lines); *at; at += strspn(at, "\n ")) {
        size_t size = strcspn(at, "\n");

        buffer_append(&finding.text, at, size);
        at += size;
        buffer_append_text(&finding.text, at[0] && at[1] ? "; " : ".");
    }
    add(findings, finding);
    buffer_free(&lines);
}

static int compare_costs(const void *a, const void *b)
{
    const struct finding *first = a, *second = b;

    return first->is_fatal != second->is_fatal
               ? second->is_fatal - first->is_fatal
               : (second->cost > first->cost) - (second->cost < first->cost);
}

static void add_row(struct sheet *sheet, const struct findings *findings, size_t number)
{
    struct finding *finding = &findings->all.items[number];

    sheet_add(sheet,
              (struct value[Finding_COLUMNS]){
                  [Finding_Number] = value_integer((int64_t)number + 1),
                  [Finding_Kind] = value_text(finding->kind),
                  [Finding_Text] = value_text(buffer_text(&finding->text)),
                  [Finding_CostNs] = value_integer(finding->cost),
                  [Finding_Share] =
                      value_real((double)finding->cost / (double)MAX(findings->capacity, 1)),
                  [Finding_CauseRank] =
                      value_unless_none(finding->culprit ? finding->culprit->rank : NONE),
                  [Finding_CauseName] = value_of_name(finding->cause ? finding->cause->name : NULL),
                  [Finding_CauseSite] = value_of_name(finding->cause ? finding->cause->site : NULL),
                  [Finding_Name] = value_of_name(finding->call ? finding->call->name : NULL),
                  [Finding_Site] = value_of_name(finding->call ? finding->call->site : NULL),
                  [Finding_Process] =
                      value_unless_none(finding->witness ? finding->witness->number : NONE),
                  [Finding_StartNs] = value_unless_none(finding->start),
                  [Finding_DurationNs] = value_unless_none(finding->duration),
              });
}

void fill_findings(struct sheet *sheet)
{
    struct analysis *analysis = sheet->analysis;
    struct findings findings = {.analysis = analysis};
    standing_list standings = {0};

    EACH_STRAND(strand, analysis)
    {
        const struct strand *last =
            strand->finish == NONE ? NULL : waits_last_to_finish(analysis, strand);

        if (analysis_counts(analysis, strand)) {
            findings.capacity += strand_end(analysis, last ? last : strand) - strand->start;
            findings.workers++;
        }
    }
    sheet->failed = standings_find(analysis, &standings, sheet->err) < 0;
    find_fatal(&findings, &standings, STATE_DEADLOCKED, "deadlock");
    find_fatal(&findings, &standings, STATE_DIED, "death");
    find_waits(&findings);
    for (size_t i = 0; i < analysis->timeline.activities.count; i++) {
        const struct activity *activity = analysis->timeline.activities.items[i];

        if (activity->class == CALL_OPENMP_WAIT || activity->class > CALL_FINISH)
            find_costly_call(&findings, activity);
    }
    if (findings.failed)
        sheet_lacks_memory(sheet);
    if (findings.all.count)
        qsort(findings.all.items, findings.all.count, sizeof *findings.all.items, compare_costs);
    for (size_t i = 0; i < findings.all.count; i++) {
        if (i < MAX_FINDINGS)
            add_row(sheet, &findings, i);
        buffer_free(&findings.all.items[i].text);
    }
    free(findings.all.items);
    standings_free(&standings);
}
