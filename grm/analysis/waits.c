#include "grm/analysis/waits.h"

/* No MPI makes the sender of a smaller message wait for its receiver, unless it was asked to. */
enum { LEAST_RENDEZVOUS_BYTES = 1024, MAX_RELEASES = 4 << 20 };

const char *const wait_kind_names[WAIT_KIND_COUNT] = {"late sender", "late receiver", "collective"};

/* Returns the total, or NULL. `likely` may be NULL too. */
static struct wait_total *add_wait(struct map *totals, struct wait_total *likely,
                                   struct wait_total part)
{
    struct wait_total *total = likely && !memcmp(&likely->key, &part.key, sizeof part.key)
                                   ? likely
                                   : map_obtain(totals, &part.key, sizeof part.key, sizeof *total);

    if (!total)
        return NULL;

    int64_t count = total->count + part.count, time = total->time + part.time;
    if (part.longest > total->longest)
        *total = part;
    total->count = count;
    total->time = time;
    return total;
}

static struct wait_total one_wait(const struct strand *strand, const struct call *call,
                                  int64_t wait)
{
    return (struct wait_total){{call->kind, call->activity->index, call->cause},
                               1,
                               wait,
                               wait,
                               call->waited_until - wait,
                               (uint32_t)strand->thread->index};
}

static void thin_releases(struct analysis *analysis)
{
    analysis->least_release *= 2;
    analysis->release_count = 0;
    EACH_STRAND (strand, analysis) {
        size_t kept = 0;

        for (size_t i = 0; i < strand->releases.count; i++)
            if (strand->releases.items[i].wait >= (float)analysis->least_release)
                strand->releases.items[kept++] = strand->releases.items[i];
        analysis->release_count += strand->releases.count = kept;
    }
}

static void add_release(struct analysis *analysis, struct strand *strand, struct release release)
{
    if (!ARRAY_PUSH(strand->releases, release)) {
        analysis->failed = true;
        return;
    }

    struct release *at = &strand->releases.items[strand->releases.count - 1];
    for (; at > strand->releases.items && at[-1].until > release.until; at--)
        *at = at[-1];
    *at = release;
    if (++analysis->release_count > MAX_RELEASES)
        thin_releases(analysis);
}

static void charge(struct analysis *analysis, struct strand *strand, const struct call *call,
                   int64_t wait)
{
    strand->waited += wait;
    spent_on(analysis, strand, call->activity)->waited += wait;
    strand->last_total =
        add_wait(&analysis->waits, strand->last_total, one_wait(strand, call, wait));
    analysis->failed |= !strand->last_total;
    if (wait >= analysis->least_release)
        add_release(analysis, strand,
                    (struct release){call->waited_until, call->waited_for, (float)wait});
}

/* Calls that follow each other closely share the cause of the first. */
void waits_begin_call(struct strand *strand, const struct activity *activity, int64_t time)
{
    strand->call = (struct call){activity, time, NONE, .waited_until = time};
    strand->has_received = false;
    if (strand->fresh.total >= strand->settled.total / 8)
        strand->settled = strand->fresh;
    else
        strand->settled.total -= strand->fresh.total;
    strand->fresh = (struct vote){0};
}

static int64_t time_between(const struct strand *strand, int64_t from, int64_t to)
{
    return to - from - MAX(MIN(to, strand->hold_end) - MAX(from, strand->hold_start), 0);
}

/* A call that has ended is charged at once, and one that is open when it ends. */
static void prolong(struct analysis *analysis, struct strand *strand, struct call *call,
                    enum wait_kind kind, int64_t until, const struct trace_thread *other,
                    uint64_t cause)
{
    int64_t more = time_between(strand, call->waited_until, until);

    if (more <= 0)
        return;
    *call = (struct call){call->activity, call->start,           call->end, until, kind,
                          {cause},        (uint32_t)other->index};
    if (call->end != NONE)
        charge(analysis, strand, call, more);
}

/* The last so far to start a non-blocking collective. */
struct arrival {
    int64_t number, time;
    const struct trace_thread *thread;
    uint64_t note;
};

typedef struct arrival arrivals[16]; /* by the collective's number */

bool waits_arrive(struct analysis *analysis, const struct strand *strand, const struct event *event)
{
    int64_t key[] = {event->thread->process->world, event->shape->comm};
    arrivals *newest = map_obtain(&analysis->arrivals, key, sizeof key, sizeof *newest);

    if (newest)
        (*newest)[(uint64_t)event->request % COUNT_OF(*newest)] = (struct arrival){
            event->request, event->time, event->thread, strand->settled.leader.note};
    return newest;
}

/* The trace does not say which requests a wait is for. One that was still going on when another
 * process started the same collective is taken to have waited for that. */
static void wait_for_arrivals(struct analysis *analysis, struct strand *strand, int64_t end)
{
    for (size_t i = 0; i < strand->attended.count; i++) {
        const struct attendance *own = &strand->attended.items[i];
        int64_t key[] = {strand->thread->process->world, own->comm};
        arrivals *newest =
            own->activity->is_immediate ? map_find(&analysis->arrivals, key, sizeof key) : NULL;

        for (size_t k = 0; newest && k < COUNT_OF(*newest); k++) {
            struct arrival arrival = (*newest)[k];

            if (arrival.thread && arrival.number <= own->number && arrival.time < end)
                prolong(analysis, strand, &strand->call, WAIT_COLLECTIVE, arrival.time,
                        arrival.thread, arrival.note);
        }
    }
}

bool waits_end_call(void *context, const struct block *block)
{
    struct analysis *analysis = context;
    struct strand *strand = &analysis->strands.items[block->thread->index];
    struct call *call = &strand->call;

    if (!call->activity || call->end != NONE || call->start != block->start ||
        call->activity->name != block->name)
        return true;
    if (block->collective.number != NONE)
        prolong(analysis, strand, call, WAIT_COLLECTIVE, block->start + block->collective.wait,
                block->collective.last, block->collective.last_note);
    if (call->activity->class == CALL_WAIT && analysis->arrivals.count)
        wait_for_arrivals(analysis, strand, block->end);
    call->end = block->end;

    int64_t wait = time_between(strand, call->start, call->waited_until),
            own = time_between(strand, call->waited_until, call->end) - block->outside;
    if (wait) {
        charge(analysis, strand, call, wait);
        /* After a collective all are level again, so what made them wait explains nothing later. */
        if (call->kind != WAIT_COLLECTIVE)
            vote_for(&strand->fresh, call->cause, wait);
    }
    if (block->collective.number != NONE ? !call->activity->is_immediate
                                         : wait && call->kind == WAIT_COLLECTIVE)
        strand->settled.total = 0;
    if ((call->activity->class == CALL_POLL || call->activity->class == CALL_PROBE) &&
        !strand->has_received) {
        if (!strand->polls.activity)
            strand->polls = (struct call){call->activity, call->start, .end = call->start};
        strand->polls.end += own;
    } else {
        strand->polls.activity = NULL;
        vote_for(&strand->fresh, own_cause(strand, call->activity), own);
    }
    if (own >= MICROSECOND && call_may_wait(call->activity->class))
        strand->recent[strand->recent_count++ % RECENT_CALLS] = *call;
    return !analysis->failed;
}

/* The call that a thread was in at `time`, if it is still known. */
static struct call *call_at(struct strand *strand, int64_t time)
{
    if (strand->call.activity && strand->call.start <= time)
        return strand->call.end == NONE ? &strand->call
               : strand->call.end >= time && strand->recent_count &&
                       strand->recent[(strand->recent_count - 1) % RECENT_CALLS].start ==
                           strand->call.start
                   ? &strand->recent[(strand->recent_count - 1) % RECENT_CALLS]
                   : NULL;
    for (size_t i = 0; i < MIN(strand->recent_count, RECENT_CALLS); i++)
        if (strand->recent[i].start <= time && time <= strand->recent[i].end)
            return &strand->recent[i];
    return NULL;
}

/* Only the polls' own time is waiting, not what the program did between them. */
static void charge_polls(struct analysis *analysis, struct strand *strand,
                         const struct message_end *send)
{
    struct call polls = strand->polls;
    int64_t wait = MIN(polls.end, send->time) - polls.start;

    if (!polls.activity || wait <= 0)
        return;
    polls = (struct call){polls.activity,
                          polls.start,
                          polls.end,
                          send->time,
                          WAIT_SENDER,
                          {send->note},
                          (uint32_t)send->thread->index};
    charge(analysis, strand, &polls, wait);
    vote_for(&strand->fresh, polls.cause, wait);
    strand->polls.activity = NULL;
}

static bool may_wait_for_receiver(const struct call *call, const struct message_end *send)
{
    enum call_class class = call->activity->class;
    bool is_synchronous = send->name && strcasestr(send->name->text, "ssend");

    return (is_synchronous || send->bytes >= LEAST_RENDEZVOUS_BYTES) &&
           (class == CALL_WAIT ||
            (call->start == send->time && (class == CALL_SEND || class == CALL_RECEIVE)));
}

bool waits_take_message(void *context, const struct message *message)
{
    struct analysis *analysis = context;
    const struct message_end *send = &message->send, *receive = &message->receive;

    if (!send->thread || !receive->thread || receive->waiting_since == NONE)
        return true;

    struct strand *receiver = &analysis->strands.items[receive->thread->index];
    struct strand *sender = &analysis->strands.items[send->thread->index];
    struct call *call =
        send->time > receive->waiting_since ? call_at(receiver, receive->waiting_since) : NULL;
    charge_polls(analysis, receiver, send);
    if (call)
        prolong(analysis, receiver, call, WAIT_SENDER, MIN(send->time, receive->time), send->thread,
                send->note);
    if (receive->posted > send->time && (call = call_at(sender, receive->posted)) &&
        may_wait_for_receiver(call, send))
        prolong(analysis, sender, call, WAIT_RECEIVER, receive->posted, receive->thread,
                receive->note);
    return !analysis->failed;
}

const struct strand *waits_last_to_finish(const struct analysis *analysis,
                                          const struct strand *strand)
{
    const struct strand *last = strand;

    EACH_STRAND (other, analysis) {
        if (!other->leads || other->thread->process->world != strand->thread->process->world)
            continue;
        if (other->finish == NONE)
            return NULL;
        last = other->finish > last->finish ? other : last;
    }
    return last;
}

bool waits_total(const struct analysis *analysis, struct map *totals)
{
    const struct strand *last = NULL;

    MAP_EACH (struct wait_total, total, &analysis->waits)
        if (!add_wait(totals, NULL, *total))
            return false;
    EACH_STRAND (strand, analysis) {
        if (!strand->leads || strand->finish == NONE)
            continue;
        if (!last || last->thread->process->world != strand->thread->process->world)
            last = waits_last_to_finish(analysis, strand);
        if (last && last->finish > strand->finish &&
            !add_wait(
                totals, NULL,
                one_wait(strand,
                         &(struct call){strand->finish_call, .waited_until = last->finish,
                                        .kind = WAIT_COLLECTIVE, .cause = last->settled.leader},
                         last->finish - strand->finish)))
            return false;
    }
    return true;
}
