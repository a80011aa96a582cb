#include "grm/analysis/analysis.h"

#include "grm/analysis/waits.h"

static void note_interval(void *context, const struct trace_thread *thread,
                          const struct activity *activity, int64_t from, int64_t to)
{
    struct analysis *analysis = context;
    struct strand *strand = &analysis->strands.items[thread->index];
    struct spent *spent = spent_on(analysis, strand, activity);

    spent->time += to - from;
    if (activity->class == CALL_OWN && strand->finish == NONE) {
        strand->useful += to - from;
        vote_for(&strand->fresh, own_cause(strand, activity), to - from);
    }
}

static bool attend(struct strand *strand, const struct activity *activity,
                   const struct event *event)
{
    struct attendance now = {event_integer(event, Event_Comm), event_integer(event, Event_Request),
                             event_integer(event, Event_Peer), event->time, activity};

    for (size_t i = strand->attended.count; i--;) {
        if (strand->attended.items[i].comm == now.comm) {
            strand->attended.items[i] = now;
            return true;
        }
    }
    return ARRAY_PUSH(strand->attended, now);
}

static bool note_begin(struct analysis *analysis, struct strand *strand, const struct event *event)
{
    const struct activity *activity =
        track_innermost(&analysis->timeline.tracks.items[event->thread->index]);

    if (activity->class <= CALL_OPENMP_WAIT)
        return true;
    waits_begin_call(strand, activity, event->time);
    strand->has_unseen_work |= activity->starts_unseen_work;
    if (activity->class == CALL_PROBE) {
        strand->probed.comm = event_integer(event, Event_Comm);
        strand->probed.peer = event_integer(event, Event_Peer);
        strand->probed.tag = event_integer(event, Event_Tag);
    } else if (activity->class == CALL_FINISH) {
        strand->finish = event->time;
        strand->finish_call = activity;
    }
    return event->request == NONE ||
           (attend(strand, activity, event) &&
            (!activity->is_immediate || waits_arrive(analysis, strand, event)));
}

static bool note_event(void *context, const struct event *event)
{
    struct analysis *analysis = context;
    size_t index = event->thread->index;

    if (!ARRAY_RESERVE(analysis->strands, index + 1))
        return false;

    struct strand *strand = &analysis->strands.items[index];
    if (!strand->thread) {
        *strand = (struct strand){event->thread, .start = event->time, .finish = NONE};
        analysis->strands.count = MAX(analysis->strands.count, index + 1);
    }

    const struct activity *ending =
        event->kind == EVENT_END && index < analysis->timeline.tracks.count
            ? track_innermost(&analysis->timeline.tracks.items[index])
            : NULL;
    if (!timeline_add(&analysis->timeline, event) ||
        (event->kind == EVENT_BEGIN && !note_begin(analysis, strand, event)))
        return false;
    if (ending)
        spent_on(analysis, strand, ending)->calls +=
            ending->class == CALL_POLL ? event_count(event, 1) : 1;
    if (ending && ending->class == CALL_START) {
        strand->start = event->time;
        strand->useful = strand->held = 0;
        strand->leads = analysis->has_leaders = true;
    }
    strand->sent += event->kind == EVENT_SEND;
    strand->received += event->kind == EVENT_RECEIVE;
    strand->has_received |= event->kind == EVENT_RECEIVE;
    strand->lost_events |= event->kind == EVENT_LOST;
    if (event_held(event)) {
        strand->held += event_held(event);
        strand->hold_start = event->time;
        strand->hold_end = event->time + event_held(event);
    }
    analysis->replay.note = strand->settled.leader.note;
    return !analysis->failed;
}

static void prepare(void *context, const struct trace_thread *thread)
{
    const struct analysis *analysis = context;

    if (thread->index >= analysis->strands.count)
        return;

    const struct strand *strand = &analysis->strands.items[thread->index];
    prefetch(strand, sizeof *strand);
    prefetch(analysis->timeline.tracks.items[thread->index].stack.items, 1);
    prefetch(strand->spent.items, MIN(strand->spent.capacity, 16) * sizeof(struct spent));
    if (strand->releases.count)
        prefetch(&strand->releases.items[strand->releases.count - 1], 2 * sizeof(struct release));
    prefetch(strand->last_total, sizeof *strand->last_total);
}

struct analysis *analysis_create(struct trace *trace, struct error *err)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);

    if (!analysis) {
        error_no_memory(err);
        return NULL;
    }
    analysis->trace = trace;
    analysis->least_release = MICROSECOND;
    analysis->timeline = (struct timeline){trace, note_interval, .context = analysis};
    replay_init(&analysis->replay, trace, MERGE_BY_CAUSE,
                (struct replay_listener){analysis, note_event, waits_end_call, waits_take_message,
                                         prepare});
    analysis->replay.leaves_open = true;
    return analysis;
}

int analysis_advance(struct analysis *analysis, struct error *err)
{
    return replay_run(&analysis->replay, err);
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis)
        return;
    EACH_STRAND (strand, analysis) {
        free(strand->spent.items);
        free(strand->attended.items);
        free(strand->releases.items);
    }
    free(analysis->strands.items);
    map_free(&analysis->waits);
    map_free(&analysis->arrivals);
    timeline_free(&analysis->timeline);
    replay_free(&analysis->replay);
    free(analysis);
}

int64_t strand_end(const struct analysis *analysis, const struct strand *strand)
{
    const struct track *track = &analysis->timeline.tracks.items[strand->thread->index];
    bool goes_on = track->stack.count || strand->leads ||
                   (strand->thread->number == 0 && strand->thread->process->end == NONE);

    if (strand->finish != NONE)
        return strand->finish;
    return goes_on ? MAX(trace_last_news_of(analysis->trace, strand->thread->process), track->time)
                   : track->time;
}

int64_t strand_useful(const struct analysis *analysis, const struct strand *strand)
{
    const struct track *track = &analysis->timeline.tracks.items[strand->thread->index];
    const struct activity *present = track_innermost(track);

    return strand->useful + (!present || present->class == CALL_OWN
                                 ? MAX(strand_end(analysis, strand) - track->time, 0)
                                 : 0);
}
