/* Names the waits that cost most, and whose code is to blame for them. */
#include "grm/analysis/finding.h"
#include "grm/analysis/waits.h"
#include "grm/analysis/words.h"

static int64_t mean_of_others(const struct findings *findings, const struct strand *culprit,
                              size_t activity)
{
    int64_t sum = 0;

    EACH_STRAND (strand, findings->analysis)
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
    EACH_STRAND (strand, findings->analysis) {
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
    finding_append_cost(findings, &finding);
    findings_add(findings, finding);
    free((void *)waiters.items);
}

void find_waits(struct findings *findings)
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
        if (group->worst && findings_matter(findings, group->time, LEAST_SHARE))
            find_wait(findings, group);
    map_free(&groups);
    map_free(&totals);
}
