/* The part of the analysis that finds waits, and charges each to what caused it.
 *
 * A call waits until the last thing that it needed has begun: a send, a post, or another process's
 * arrival. The cause is whatever took most of that thread's time since it last communicated. Time
 * that it spent waiting counts for that wait's own cause, so a chain leads back to its start. */
#pragma once

#include "grm/analysis/analysis.h"

static inline union cause own_cause(const struct strand *strand, const struct activity *activity)
{
    return (union cause){.thread = (uint32_t)strand->thread->index, .activity = activity->index};
}

static inline void vote_for(struct vote *vote, union cause cause, int64_t time)
{
    vote->total += time;
    vote->lead += vote->leader.note == cause.note ? time : -time;
    if (vote->lead < 0)
        *vote = (struct vote){cause, -vote->lead, vote->total};
}

static inline struct spent *spent_on(struct analysis *analysis, struct strand *strand,
                                     const struct activity *activity)
{
    static thread_local struct spent nowhere;

    if (ARRAY_RESERVE(strand->spent, activity->index + 1))
        return &strand->spent.items[activity->index];
    analysis->failed = true;
    return &nowhere;
}

void waits_begin_call(struct strand *strand, const struct activity *activity, int64_t time);
/* At a non-blocking collective. False if memory ran out. */
bool waits_arrive(struct analysis *analysis, const struct strand *strand,
                  const struct event *event);
/* These two are for a replay's listener. */
bool waits_end_call(void *context, const struct block *block);
bool waits_take_message(void *context, const struct message *message);

/* Fills a zeroed map of wait totals. It adds those in MPI_Finalize, which is a collective too. */
bool waits_total(const struct analysis *analysis, struct map *totals);
/* The last to reach MPI_Finalize in the strand's world, if all have; or NULL. */
const struct strand *waits_last_to_finish(const struct analysis *analysis,
                                          const struct strand *strand);
