#include "grm/analysis/standings.h"

#include "grm/analysis/needs.h"

/* A call that has lasted less may be about to return. Only a receive is sure not to. */
#define LEAST_BLOCKED SECOND
#define LEAST_BLOCKED_RECEIVE (200 * MILLISECOND)
/* A process that died so long before the job's end was not killed along with it. */
#define DIED_EARLY (500 * MILLISECOND)

const char *const process_state_names[STATE_EXITED + 1] = {
    "computing", "communicating", "waiting", "deadlocked", "silent", "died", "exited"};

static bool is_in_call(const struct analysis *analysis, const struct strand *strand)
{
    const struct activity *activity =
        track_innermost(&analysis->timeline.tracks.items[strand->thread->index]);

    return activity && activity->class > CALL_OPENMP_WAIT;
}

/* A process is shown by the thread that is in a call, or else by its first. */
static void choose_strands(const struct analysis *analysis, standing_list *standings)
{
    EACH_STRAND (strand, analysis) {
        struct standing *standing = &standings->items[strand->thread->process->index];
        const struct track *track = &analysis->timeline.tracks.items[strand->thread->index];
        const struct block *block = blocks_innermost(&analysis->replay.blocks, strand->thread);

        standing->has_other_threads |= strand->thread->process->concurrent;
        standing->is_live |= strand->lost_events || (standing->process->monitor &&
                                                     standing->process->monitor->gap != INT64_MAX);
        if (standing->strand &&
            (is_in_call(analysis, standing->strand) || !is_in_call(analysis, strand)))
            continue;
        standing->strand = strand;
        standing->activity = track_innermost(track);
        standing->since = block ? block->start : track->time;
    }
}

static void place(struct situation *situation, struct standing *standing, int64_t last_end)
{
    const struct trace *trace = situation->analysis->trace;
    const struct trace_process *process = standing->process;
    bool died = process->end != NONE && process->status && !strcmp(process->status->text, "died");
    bool in_call = standing->strand && is_in_call(situation->analysis, standing->strand);

    standing->until = trace_last_news_of(trace, process);
    if (died && process->end < last_end - DIED_EARLY)
        standing->state = STATE_DIED;
    else if (process->status && !strcmp(process->status->text, "exited"))
        standing->state = STATE_EXITED;
    else if (trace_is_silent(trace, process))
        standing->state = STATE_SILENT;
    else if (in_call)
        needs_find(situation, standing);
    if (standing->state == STATE_COMPUTING && in_call)
        standing->state = standing->needs.count ? STATE_WAITING : STATE_COMMUNICATING;

    bool is_receive = in_call && (standing->activity->class == CALL_RECEIVE ||
                                  standing->activity->class == CALL_PROBE);
    standing->may_go_on |= standing->is_live || trace->cut != NONE ||
                           (standing->state < STATE_DIED &&
                            (standing->state != STATE_WAITING ||
                             standing->until - standing->since <
                                 (is_receive ? LEAST_BLOCKED_RECEIVE : LEAST_BLOCKED)));
}

static bool can_be_released(const standing_list *standings, const struct standing *standing)
{
    size_t live = 0;

    for (size_t i = 0; i < standing->needs.count; i++)
        live += standings->items[standing->needs.items[i]->index].is_live;
    return live && (!standing->needs_all || live == standing->needs.count);
}

static void spread_life(standing_list *standings, bool through_other_threads)
{
    for (size_t i = 0; i < standings->count; i++) {
        struct standing *standing = &standings->items[i];

        standing->is_live =
            standing->may_go_on || (through_other_threads && standing->has_other_threads &&
                                    standing->state == STATE_WAITING);
    }
    for (bool spread = true; spread;) {
        spread = false;
        for (size_t i = 0; i < standings->count; i++)
            if (!standings->items[i].is_live && can_be_released(standings, &standings->items[i]))
                standings->items[i].is_live = spread = true;
    }
}

static void add_hint(struct standing *standing, const char *first, const char *second)
{
    buffer_printf(&standing->hint, "%s%s%s", standing->hint.size ? "; " : "", first, second);
}

static void hint_at_gone_peer(const standing_list *standings, struct standing *standing)
{
    for (size_t i = 0; i < standing->needs.count; i++) {
        const struct standing *other = &standings->items[standing->needs.items[i]->index];
        bool finishes = other->strand && other->strand->finish != NONE;

        if (other->state == STATE_DIED || other->state == STATE_EXITED || finishes) {
            add_hint(standing, say_process(other->process).text,
                     other->state == STATE_DIED     ? " has died"
                     : other->state == STATE_EXITED ? " has exited"
                                                    : " has called MPI_Finalize");
            return;
        }
    }
}

static void judge(standing_list *standings)
{
    spread_life(standings, true);
    for (size_t i = 0; i < standings->count; i++) {
        struct standing *standing = &standings->items[i];

        if (standing->state == STATE_WAITING && !standing->is_live) {
            standing->state = STATE_DEADLOCKED;
            hint_at_gone_peer(standings, standing);
        }
    }
    spread_life(standings, false);
    for (size_t i = 0; i < standings->count; i++)
        if (standings->items[i].state == STATE_WAITING && !standings->items[i].is_live)
            add_hint(&standings->items[i], "this is a deadlock unless another thread calls MPI, ",
                     "which MPI_THREAD_MULTIPLE allows");
}

int standings_find(struct analysis *analysis, standing_list *standings, struct error *err)
{
    struct situation situation = {analysis, .standings = standings};
    int64_t last_end = NONE + DIED_EARLY;
    int status = members_read(&situation.members, analysis->trace, err);

    situation.failed =
        !ARRAY_RESERVE(*standings, analysis->trace->processes.count + 1) ||
        !messages_list_pending(&analysis->replay.messages, &situation.posts, &situation.sends);
    if (status == 0 && !situation.failed) {
        MAP_EACH (struct trace_process, process, &analysis->trace->processes) {
            standings->items[standings->count++] =
                (struct standing){process, .since = process->start};
            last_end = MAX(last_end, trace_last_news_of(analysis->trace, process));
        }
        choose_strands(analysis, standings);
        for (size_t i = 0; i < standings->count; i++)
            place(&situation, &standings->items[i], last_end);
        judge(standings);
    }
    members_free(&situation.members);
    free(situation.posts.items);
    free(situation.sends.items);
    return status == 0 && situation.failed ? error_no_memory(err) : status;
}

void standings_free(standing_list *standings)
{
    for (size_t i = 0; i < standings->count; i++) {
        free((void *)standings->items[i].needs.items);
        buffer_free(&standings->items[i].hint);
    }
    free(standings->items);
}
