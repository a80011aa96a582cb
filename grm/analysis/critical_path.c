/* The critical path is found backwards from the run's end: it stays on a thread until that was
 * released from a wait, and then goes to the thread that released it. A second pass over the events
 * then sees what was done on it. */
#include "grm/analysis/sheet.h"

struct leg {
    int64_t from, to;
};

/* A thread's part of the path. Its legs are in reverse order, and are taken from the end. */
struct share {
    ARRAY(struct leg) legs;
    ARRAY(int64_t) times; /* by activity; use its capacity */
    size_t releases_left;
};

struct path {
    const struct analysis *analysis;
    struct share *shares;      /* by the analysis's thread index */
    ARRAY(struct share *) met; /* by the second pass's */
    struct replay replay;
    struct timeline timeline;
    bool failed;
};

static const struct strand *last_to_end(const struct analysis *analysis)
{
    const struct strand *last = NULL;

    EACH_STRAND (strand, analysis)
        if (analysis_counts(analysis, strand) &&
            (!last || strand_end(analysis, strand) > strand_end(analysis, last)))
            last = strand;
    return last;
}

static void walk_back(const struct analysis *analysis, struct path *path)
{
    const struct strand *strand = last_to_end(analysis);

    EACH_STRAND (each, analysis)
        path->shares[each->thread->index].releases_left = each->releases.count;
    for (int64_t time = strand ? strand_end(analysis, strand) : 0; strand && !path->failed;) {
        struct share *share = &path->shares[strand->thread->index];

        while (share->releases_left &&
               strand->releases.items[share->releases_left - 1].until > time)
            share->releases_left--;

        const struct release *release =
            share->releases_left ? &strand->releases.items[--share->releases_left] : NULL;
        path->failed =
            !ARRAY_PUSH(share->legs, (struct leg){release ? release->until : strand->start, time});
        time = release ? release->until : time;
        strand = release ? &analysis->strands.items[release->by] : NULL;
    }
}

/* The second pass may meet the threads in another order than one that followed a running job. */
static struct share *share_of(struct path *path, const struct trace_thread *thread)
{
    if ((path->failed |= !ARRAY_RESERVE(path->met, thread->index + 1)))
        return NULL;

    struct share **share = &path->met.items[thread->index];
    const struct trace_thread *original =
        *share ? NULL
               : map_find(&path->analysis->replay.merge.reader.threads,
                          &(struct thread_numbers){thread->process->number, thread->number},
                          sizeof(struct thread_numbers));
    if (original && original->index < path->analysis->strands.count)
        *share = &path->shares[original->index];
    return *share;
}

static void note_interval(void *context, const struct trace_thread *thread,
                          const struct activity *activity, int64_t from, int64_t to)
{
    struct path *path = context;

    for (struct share *share = share_of(path, thread); share && share->legs.count;
         share->legs.count--) {
        struct leg leg = share->legs.items[share->legs.count - 1];
        int64_t overlap = MIN(to, leg.to) - MAX(from, leg.from);

        if (overlap > 0 && !(path->failed |= !ARRAY_RESERVE(share->times, activity->index + 1)))
            share->times.items[activity->index] += overlap;
        if (leg.to > to)
            return;
    }
}

/* With several clocks, even a thread that is off the path may move the times of others. */
static bool note_event(void *context, const struct event *event)
{
    struct path *path = context;
    const struct share *share = share_of(path, event->thread);

    if (share && share->legs.count)
        return timeline_add(&path->timeline, event);
    if (!path->replay.pairs)
        merge_skip_run(&path->replay.merge);
    return true;
}

static void add_rows(struct sheet *sheet, const struct path *path, const struct timeline *timeline)
{
    EACH_STRAND (strand, sheet->analysis) {
        const struct share *share = &path->shares[strand->thread->index];

        for (size_t i = 0; i < share->times.capacity; i++)
            if (share->times.items[i])
                sheet_add(
                    sheet,
                    (struct value[CriticalPath_COLUMNS]){
                        [CriticalPath_Process] = value_unless_none(strand->thread->process->number),
                        [CriticalPath_Rank] = value_unless_none(strand->thread->process->rank),
                        [CriticalPath_Name] = value_of_name(timeline->activities.items[i]->name),
                        [CriticalPath_Site] = value_of_name(timeline->activities.items[i]->site),
                        [CriticalPath_PathNs] = value_integer(share->times.items[i]),
                    });
    }
}

void fill_critical_path(struct sheet *sheet)
{
    const struct analysis *analysis = sheet->analysis;
    struct path path = {analysis,
                        .shares = calloc(analysis->strands.count + 1, sizeof *path.shares)};

    if (!path.shares) {
        sheet_lacks_memory(sheet);
        return;
    }
    walk_back(analysis, &path);
    path.timeline = (struct timeline){analysis->trace, note_interval, .context = &path};
    replay_init(&path.replay, analysis->trace, MERGE_BY_THREAD,
                (struct replay_listener){&path, .event = note_event});
    sheet->failed = replay_run(&path.replay, sheet->err) < 0;
    timeline_visit_rest(&path.timeline, note_interval, &path);
    if (path.failed)
        sheet_lacks_memory(sheet);
    add_rows(sheet, &path, &path.timeline);
    for (size_t i = 0; i < analysis->strands.count; i++) {
        free(path.shares[i].legs.items);
        free(path.shares[i].times.items);
    }
    free(path.shares);
    free((void *)path.met.items);
    replay_free(&path.replay);
    timeline_free(&path.timeline);
}
