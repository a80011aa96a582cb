/* The few things that cost a job most, in words. */
#include "grm/analysis/finding.h"
#include "grm/analysis/sheet.h"
#include "grm/analysis/standings.h"
#include "grm/analysis/waits.h"

#include <ctype.h>

/* A program has to communicate, so that is worth a word only when it takes more. */
#define LEAST_TRANSFER_SHARE 0.25
enum { MAX_FINDINGS = 5 };

void findings_add(struct findings *findings, struct finding finding)
{
    buffer_text(&finding.text);
    if (!finding.text.failed && ARRAY_PUSH(findings->all, finding)) {
        *finding.text.data = (char)toupper((unsigned char)*finding.text.data);
        return;
    }
    findings->failed = true;
    buffer_free(&finding.text);
}

bool findings_matter(const struct findings *findings, int64_t cost, double least_share)
{
    return cost >= LEAST_COST && (double)cost >= least_share * (double)findings->capacity;
}

void finding_append_cost(const struct findings *findings, struct finding *finding)
{
    buffer_printf(&finding->text, ". That costs %s, %.0f%% of all the time.",
                  say_duration(finding->cost).text,
                  100.0 * (double)finding->cost / (double)findings->capacity);
}

static void find_costly_call(struct findings *findings, const struct activity *call)
{
    bool in_openmp = call->class == CALL_OPENMP_WAIT;
    struct finding finding = {in_openmp                  ? "OpenMP wait"
                              : call->class == CALL_FILE ? "file access"
                                                         : "communication",
                              .call = call, .cause = call, .start = NONE, .duration = NONE};
    int64_t calls = 0;

    EACH_STRAND (strand, findings->analysis) {
        struct spent spent = strand_spent(strand, call->index);

        if (analysis_counts(findings->analysis, strand)) {
            finding.cost += spent.time - spent.waited;
            calls += spent.calls;
        }
    }
    if (!calls ||
        !findings_matter(findings, finding.cost, in_openmp ? LEAST_SHARE : LEAST_TRANSFER_SHARE))
        return;
    buffer_printf(&finding.text, "%s: ", finding.kind);
    append_place(&finding.text, call->name, call->site);
    buffer_printf(
        &finding.text, " takes %s in each of %lld calls%s", say_duration(finding.cost / calls).text,
        (long long)calls,
        in_openmp || call->class == CALL_FILE ? "" : ", apart from any wait for another process");
    finding_append_cost(findings, &finding);
    findings_add(findings, finding);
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
    findings_add(findings, finding);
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

    EACH_STRAND (strand, analysis) {
        const struct strand *last =
            strand->finish == NONE ? NULL : waits_last_to_finish(analysis, strand);

        if (analysis_counts(analysis, strand)) {
            findings.capacity +=
                strand_end(analysis, last ? last : strand) - strand->start - strand->held;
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
