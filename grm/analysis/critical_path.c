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
    struct share *shares;
    size_t count;
    bool failed;
};

static const struct strand *last_to_end(const struct analysis *analysis)
{
    const struct strand *last = NULL;

    EACH_STRAND(strand, analysis)
    if (analysis_counts(analysis, strand) &&
        (!last || strand_end(analysis, strand) > strand_end(analysis, last)))
        last = strand;
    return last;
}

static void walk_back(const struct analysis *analysis, struct path *path)
{
    const struct strand *strand = last_to_end(analysis);

    EACH_STRAND(each, analysis)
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

static void note_interval(void *context, const struct trace_thread *thread,
                          const struct activity *activity, int64_t from, int64_t to)
{
    struct path *path = context;
    struct share *share = thread->index < path->count ? &path->shares[thread->index] : NULL;

    for (; share && share->legs.count; share->legs.count--) {
        struct leg leg = share->legs.items[share->legs.count - 1];
        int64_t overlap = MIN(to, leg.to) - MAX(from, leg.from);

        if (overlap > 0 && !(path->failed |= !ARRAY_RESERVE(share->times, activity->index + 1)))
            share->times.items[activity->index] += overlap;
        if (leg.to > to)
            return;
    }
}

static bool note_event(void *timeline, const struct event *event)
{
    return timeline_add(timeline, event);
}

/* The second pass may meet the threads in another order than one that followed a running job. */
struct second_pass {
    struct path *path;
    const struct analysis *analysis;
    ARRAY(const struct trace_thread *) originals;
};

static void note_for_original(void *context, const struct trace_thread *thread,
                              const struct activity *activity, int64_t from, int64_t to)
{
    struct second_pass *pass = context;
    int64_t key[] = {thread->process->number, thread->number};

    if ((pass->path->failed |= !ARRAY_RESERVE(pass->originals, thread->index + 1)))
        return;

    const struct trace_thread **original = &pass->originals.items[thread->index];
    if (*original || (*original = map_find(&pass->analysis->replay.merge.threads, key, sizeof key)))
        note_interval(pass->path, *original, activity, from, to);
}

static void add_rows(struct sheet *sheet, const struct path *path, const struct timeline *timeline)
{
    EACH_STRAND(strand, sheet->analysis)
    {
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
    struct path path = {calloc(analysis->strands.count + 1, sizeof *path.shares),
                        analysis->strands.count, false};
    struct second_pass pass = {&path, .analysis = analysis};
    struct timeline timeline = {analysis->trace, note_for_original, .context = &pass};
    struct replay replay;

    if (!path.shares) {
        sheet_lacks_memory(sheet);
        return;
    }
    walk_back(analysis, &path);
    replay_init(&replay, analysis->trace, (struct replay_listener){&timeline, .event = note_event});
    replay.merge.by_thread = true;
    sheet->failed = replay_run(&replay, sheet->err) < 0;
    timeline_visit_rest(&timeline, note_for_original, &pass);
    if (path.failed)
        sheet_lacks_memory(sheet);
    add_rows(sheet, &path, &timeline);
    for (size_t i = 0; i < path.count; i++) {
        free(path.shares[i].legs.items);
        free(path.shares[i].times.items);
    }
    free(path.shares);
    free((void *)pass.originals.items);
    replay_free(&replay);
    timeline_free(&timeline);
}
