#include "grm/analysis/timeline.h"

static struct activity *obtain(struct timeline *timeline, const struct name *name,
                               const struct name *site, bool is_gap)
{
    const void *key[] = {name, site, is_gap ? timeline : NULL};
    size_t known = timeline->activities.count;
    struct activity *activity =
        ARRAY_RESERVE(timeline->activities, known + 1)
            ? map_obtain(&timeline->by_place, key, sizeof key, sizeof *activity)
            : NULL;

    if (activity && timeline->by_place.count > known) {
        const char *text = name && !is_gap ? name->text : NULL;

        *activity = (struct activity){(uint32_t)known,
                                      name,
                                      site,
                                      text ? name->class : CALL_OWN,
                                      is_gap,
                                      call_starts_unseen_work(text),
                                      text && !strncmp(text, "MPI_I", strlen("MPI_I")),
                                      NULL};
        timeline->activities.items[timeline->activities.count++] = activity;
    }
    return activity;
}

static inline struct activity *activity_of(struct timeline *timeline, const struct event *event)
{
    struct activity **entry = &timeline->cache[((event->name ? event->name->index : 0) * 37 +
                                                (event->site ? event->site->index : 0)) %
                                               ACTIVITY_CACHE_SIZE];

    if (!*entry || (*entry)->name != event->name || (*entry)->site != event->site)
        *entry = obtain(timeline, event->name, event->site, false);
    return *entry;
}

/* `next` is NULL at a thread's end. */
static struct activity *gap_before(struct timeline *timeline, struct activity *next)
{
    struct buffer text = {0};

    if (next && next->gap)
        return next->gap;
    buffer_printf(&text, "computation%s%s", next && next->name ? " before " : "",
                  next && next->name ? next->name->text : "");

    const struct name *name = text.failed ? NULL : trace_name(timeline->trace, buffer_text(&text));
    struct activity *gap = name ? obtain(timeline, name, next ? next->site : NULL, true) : NULL;
    buffer_free(&text);
    return next ? (next->gap = gap) : gap;
}

static inline void spend(struct timeline *timeline, struct track *track,
                         const struct activity *activity, int64_t until)
{
    if (until > track->time) {
        timeline->visit(timeline->context, track->thread, activity, track->time, until);
        track->time = until;
    }
}

/* A worker that is outside all blocks is idle, unless it is the one that calls MPI. */
static inline bool begin(struct timeline *timeline, struct track *track, const struct event *event)
{
    struct activity *next = activity_of(timeline, event), *present = track_innermost(track);

    if (!next)
        return false;
    if (!present && (track->thread->number == 0 || next->class > CALL_START) &&
        !(present = next->gap ? next->gap : gap_before(timeline, next)))
        return false;
    if (present)
        spend(timeline, track, present, event->time);
    track->time = MAX(track->time, event->time);
    return ARRAY_PUSH(track->stack, next);
}

/* The time between folded polls is put after them. */
static inline bool end(struct timeline *timeline, struct track *track, const struct event *event)
{
    struct activity *ended = track->stack.items[--track->stack.count];
    int64_t outside = ended->class == CALL_POLL ? MAX(event_integer(event, Event_OutsideNs), 0) : 0;

    spend(timeline, track, ended, event->time - MIN(outside, event->time - track->time));
    if (!outside)
        return true;

    const struct activity *around =
        track->stack.count ? track_innermost(track) : gap_before(timeline, ended);
    if (around)
        spend(timeline, track, around, event->time);
    return around;
}

bool timeline_add(struct timeline *timeline, const struct event *event)
{
    if (!ARRAY_RESERVE(timeline->tracks, event->thread->index + 1))
        return false;

    struct track *track = &timeline->tracks.items[event->thread->index];
    if (!track->thread) {
        *track = (struct track){event->thread, .time = event->time};
        timeline->tracks.count = MAX(timeline->tracks.count, event->thread->index + 1);
    }
    if (event->kind == EVENT_BEGIN)
        return begin(timeline, track, event);
    if (event->kind == EVENT_END && track->stack.count)
        return end(timeline, track, event);
    if (event_held(event)) {
        if (track->stack.count)
            spend(timeline, track, track_innermost(track), event->time);
        track->time += event_held(event);
    }
    if (event->kind == EVENT_LOST) {
        track->stack.count = 0;
        track->time = MAX(track->time, event->time);
    }
    return true;
}

void timeline_visit_rest(struct timeline *timeline, interval_visitor *visit, void *context)
{
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        const struct track *track = &timeline->tracks.items[i];

        if (!track->thread || (!track->stack.count && track->thread->number != 0))
            continue;

        const struct activity *activity =
            track->stack.count ? track_innermost(track) : gap_before(timeline, NULL);
        int64_t until = trace_last_news_of(timeline->trace, track->thread->process);
        if (activity && until > track->time)
            visit(context, track->thread, activity, track->time, until);
    }
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->tracks.count; i++)
        free((void *)timeline->tracks.items[i].stack.items);
    free(timeline->tracks.items);
    free((void *)timeline->activities.items);
    map_free(&timeline->by_place);
}
