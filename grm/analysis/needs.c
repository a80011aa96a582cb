#include "grm/analysis/needs.h"

/* The trace does not say which requests a call waits for. One whose two sides have both been there
 * for so long, and for as long as its bytes take at 10 MB/s, is taken to be complete. */
#define SETTLED (2 * SECOND)
enum { SLOWEST_NS_PER_BYTE = 100 };

static bool is_settled(const struct standing *standing, int64_t time, int64_t bytes)
{
    return standing->until - time > SETTLED &&
           (standing->until - time - SETTLED) / SLOWEST_NS_PER_BYTE > bytes;
}

static void need(struct situation *situation, struct standing *standing, int64_t rank)
{
    const struct trace_process *other =
        members_process(&situation->members, standing->process->world, rank);

    standing->may_go_on |= !other;
    situation->failed |= other && !ARRAY_PUSH(standing->needs, other);
}

static void need_sender(struct situation *situation, struct standing *standing,
                        struct channel wanted)
{
    const rank_list *ranks = members_of(&situation->members, wanted.world, wanted.comm);

    if (wanted.sender != NONE) {
        need(situation, standing, wanted.sender);
        return;
    }
    standing->may_go_on |= !ranks;
    for (size_t i = 0; ranks && i < ranks->count; i++)
        if (ranks->items[i] != standing->process->rank || ranks->count == 1)
            need(situation, standing, ranks->items[i]);
}

static int differences(struct channel wanted, struct channel sent)
{
    if (wanted.world != sent.world || wanted.receiver != sent.receiver)
        return INT_MAX;
    return (wanted.comm != sent.comm) + (wanted.sender != NONE && wanted.sender != sent.sender) +
           (wanted.tag != NONE && wanted.tag != sent.tag);
}

static void hint_at_near_miss(struct standing *standing, struct channel wanted, struct channel sent)
{
    struct buffer *hint = &standing->hint;

    if (hint->size || differences(wanted, sent) != 1)
        return;
    buffer_printf(hint, "rank %lld has sent rank %lld a message ", (long long)sent.sender,
                  (long long)sent.receiver);
    if (wanted.comm != sent.comm)
        buffer_append_text(hint, "that would do, but on another communicator");
    else if (wanted.tag != NONE && wanted.tag != sent.tag)
        buffer_printf(hint, "with tag %lld, but it asks for tag %lld", (long long)sent.tag,
                      (long long)wanted.tag);
    else
        buffer_printf(hint, "that would do, but it asks for one from rank %lld",
                      (long long)wanted.sender);
}

/* Each post, in order, takes the first send that suits it. */
static void pair_up(struct situation *situation)
{
    for (size_t i = 0; i < situation->posts.count; i++) {
        struct pending *post = &situation->posts.items[i];

        for (size_t k = 0; k < situation->sends.count && !post->partner; k++) {
            struct pending *send = &situation->sends.items[k];

            if (!send->partner && !differences(post->channel, send->channel)) {
                post->partner = send;
                send->partner = post;
            }
        }
    }
    situation->paired = true;
}

static void need_message(struct situation *situation, struct standing *standing,
                         struct channel wanted)
{
    need_sender(situation, standing, wanted);
    for (size_t i = 0; i < situation->sends.count; i++)
        if (!situation->sends.items[i].partner)
            hint_at_near_miss(standing, wanted, situation->sends.items[i].channel);
}

/* A blocking call has only what it began itself, and MPI_Wait may have anything earlier. */
static bool is_its_own(const struct standing *standing, const struct pending *pending)
{
    return pending->thread->process == standing->process &&
           (standing->activity->class == CALL_WAIT ||
            (pending->thread == standing->strand->thread && pending->time >= standing->since));
}

static void need_partners(struct situation *situation, struct standing *standing,
                          const pending_list *list)
{
    for (const struct pending *pending = list->items;
         pending && pending < list->items + list->count; pending++) {
        if (!is_its_own(standing, pending))
            continue;
        if (pending->partner)
            standing->may_go_on |= !is_settled(standing, MAX(pending->time, pending->partner->time),
                                               MAX(pending->bytes, pending->partner->bytes));
        else if (list == &situation->posts)
            need_message(situation, standing, pending->channel);
        else
            need(situation, standing, pending->channel.receiver);
    }
}

static void need_probed(struct situation *situation, struct standing *standing)
{
    const struct strand *strand = standing->strand;
    struct channel wanted = {standing->process->world, strand->probed.comm, strand->probed.peer,
                             standing->process->rank, strand->probed.tag};

    for (size_t i = 0; i < situation->sends.count; i++)
        standing->may_go_on |= !situation->sends.items[i].partner &&
                               !differences(wanted, situation->sends.items[i].channel);
    need_message(situation, standing, wanted);
}

static const struct attendance *attendance_of(const struct strand *strand, int64_t comm)
{
    for (size_t i = 0; strand && i < strand->attended.count; i++)
        if (strand->attended.items[i].comm == comm)
            return &strand->attended.items[i];
    return NULL;
}

static void hint_at_mismatch(struct standing *standing, const struct standing *other,
                             const struct attendance *own, const struct attendance *theirs)
{
    if (standing->hint.size)
        return;
    buffer_printf(&standing->hint, "the collectives do not match: %s calls ",
                  say_process(other->process).text);
    append_place(&standing->hint, theirs->activity->name, theirs->activity->site);
    if (own->activity->name == theirs->activity->name)
        buffer_printf(&standing->hint, " with root %lld, not %lld", (long long)theirs->root,
                      (long long)own->root);
}

/* A member that has entered another collective in the place of this one will never enter this. */
static void need_members(struct situation *situation, struct standing *standing,
                         const struct attendance *own)
{
    const rank_list *ranks = members_of(&situation->members, standing->process->world, own->comm);
    size_t needs = standing->needs.count;
    int64_t last_arrival = own->time;

    standing->may_go_on |= !ranks;
    for (size_t i = 0; ranks && i < ranks->count; i++) {
        const struct trace_process *process =
            members_process(&situation->members, standing->process->world, ranks->items[i]);
        const struct standing *other =
            process ? &situation->standings->items[process->index] : NULL;
        const struct attendance *theirs = other ? attendance_of(other->strand, own->comm) : NULL;
        bool differs = theirs && theirs->number == own->number &&
                       (theirs->activity->name != own->activity->name ||
                        (theirs->root != own->root && theirs->root != NONE && own->root != NONE));

        if (differs)
            hint_at_mismatch(standing, other, own, theirs);
        if (!theirs || theirs->number < own->number || differs)
            need(situation, standing, ranks->items[i]);
        else
            last_arrival = MAX(last_arrival, theirs->time);
    }
    /* Nothing says how long a collective may take once all are in it. */
    standing->may_go_on |=
        standing->needs.count == needs &&
        (standing->activity->class != CALL_WAIT || standing->until - last_arrival < 5 * SETTLED);
}

static void need_finish(struct situation *situation, struct standing *standing)
{
    const rank_list *ranks = members_of(&situation->members, standing->process->world, 0);

    for (size_t i = 0; ranks && i < ranks->count; i++) {
        const struct trace_process *other =
            members_process(&situation->members, standing->process->world, ranks->items[i]);
        const struct strand *strand =
            other ? situation->standings->items[other->index].strand : NULL;

        if (!strand || strand->finish == NONE)
            need(situation, standing, ranks->items[i]);
    }
}

void needs_find(struct situation *situation, struct standing *standing)
{
    const struct strand *strand = standing->strand;
    const char *name = standing->activity->name->text;
    enum call_class class = standing->activity->class;

    if (!situation->paired)
        pair_up(situation);
    standing->needs_all = call_needs_everyone(name);
    standing->may_go_on =
        (class == CALL_WAIT && strand->has_unseen_work) || !strcmp(name, "pvm_trecv");
    if (class == CALL_FINISH)
        need_finish(situation, standing);
    if (class == CALL_PROBE)
        need_probed(situation, standing);
    if (class == CALL_SEND || class == CALL_RECEIVE || class == CALL_WAIT) {
        need_partners(situation, standing, &situation->posts);
        need_partners(situation, standing, &situation->sends);
    }
    for (size_t i = 0; i < strand->attended.count; i++) {
        const struct attendance *own = &strand->attended.items[i];

        if (own->activity->is_immediate
                ? class == CALL_WAIT
                : own->time == standing->since && own->activity == standing->activity)
            need_members(situation, standing, own);
    }
    standing->may_go_on |= !standing->needs.count;
}
