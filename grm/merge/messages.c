#include "grm/merge/messages.h"

#include "grm/merge/posts.h"
#include "grm/trace/arena.h"

/* Idle lines are kept for their next message, up to this many in all. */
enum { LINES_KEPT = 1 << 14 };
enum { MAX_OVERTAKEN = 1024, KNOWN_LINES = 8 };

/* A send or a receive that waits in a line. */
struct waiter {
    struct list link;
    uint64_t order; /* of a receive's post */
    struct message_end end;
};

/* What is unpaired on one channel. */
struct line {
    struct channel channel;
    struct list sends, receives; /* one of them is empty */
    struct list held; /* receives whose place is not known yet, in the order of posting */
    size_t send_count, held_count;
    struct party *receiver; /* of those held */
    struct list blocked;    /* its link in the receiver's list, while any are held */
    bool uncertain;
    int64_t threads[2]; /* of the last send and the last receive, plus 1 */
    bool shared;        /* by several threads at one end */
};

/* What a process has under way. */
struct party {
    struct line *known[KNOWN_LINES]; /* some that it has used, which spares it the map */
    size_t lines_retired;            /* when those were known to be there */
    bool lost_events;
    struct list blocked; /* the lines on which it has receives held */
    struct posts posts;
};

#define FIRST_WAITER(head) LIST_MEMBER((head)->next, struct waiter, link)

static struct party *party_of(struct messages *messages, const struct trace_process *process)
{
    if (!ARRAY_RESERVE(messages->parties, process->index + 1))
        return NULL;

    struct party **party = &messages->parties.items[process->index];
    if (!*party && (*party = calloc(1, sizeof **party))) {
        posts_init(&(*party)->posts);
        list_init(&(*party)->blocked);
    }
    return *party;
}

static struct line *look_up_line(struct messages *messages, const struct channel *channel)
{
    struct line *line = map_obtain(&messages->lines, channel, sizeof *channel, sizeof *line);

    if (line && !line->sends.next) {
        line->channel = *channel;
        list_init(&line->sends);
        list_init(&line->receives);
        list_init(&line->held);
        list_init(&line->blocked);
    }
    return line;
}

/* NULL after a loss, or if memory ran out. */
static inline struct line *line_of(struct messages *messages, struct party *party,
                                   struct channel channel)
{
    struct line **known = &party->known[(2 * (uint64_t)channel.sender + (uint64_t)channel.receiver +
                                         3 * (uint64_t)channel.tag) %
                                        KNOWN_LINES];

    if (party->lost_events)
        return NULL;
    if (party->lines_retired != messages->lines_retired)
        memset((void *)party->known, 0, sizeof party->known);
    party->lines_retired = messages->lines_retired;
    if (!*known || !channels_equal(&(*known)->channel, &channel))
        messages->failed |= !(*known = look_up_line(messages, &channel));
    return *known;
}

static void retire(struct messages *messages, struct line *line)
{
    map_remove(&messages->lines, line);
    messages->lines_retired++;
}

static bool is_idle(const struct line *line)
{
    return !line->send_count && !line->held_count && list_empty(&line->receives);
}

static void retire_if_idle(struct messages *messages, struct line *line)
{
    if (messages->lines.count > LINES_KEPT && is_idle(line))
        retire(messages, line);
}

static void emit(struct messages *messages, struct channel channel, struct message_end send,
                 struct message_end receive)
{
    messages->failed |=
        messages->emit &&
        !messages->emit(messages->context, &(struct message){channel, send, receive});
}

static void emit_alone(struct messages *messages, struct channel channel, struct message_end end,
                       bool sends)
{
    struct message_end missing = {NULL, NULL, NULL, NONE, NONE, NONE, NONE, 0};

    emit(messages, channel, sends ? end : missing, sends ? missing : end);
}

static struct message_end take_first(struct messages *messages, struct list *head)
{
    struct waiter *first = FIRST_WAITER(head);

    list_remove_first(head);
    first->link.next = messages->spare_waiters;
    messages->spare_waiters = &first->link;
    return first->end;
}

static struct message_end take_send(struct messages *messages, struct line *line)
{
    line->send_count--;
    return take_first(messages, &line->sends);
}

static bool insert_before(struct messages *messages, struct list *place, struct message_end end,
                          uint64_t order)
{
    struct list *spare = messages->spare_waiters;
    struct waiter *waiter =
        spare ? LIST_MEMBER(spare, struct waiter, link) : malloc(sizeof *waiter);

    messages->spare_waiters = spare ? spare->next : NULL;
    if (waiter) {
        *waiter = (struct waiter){.order = order, .end = end};
        list_append(place, &waiter->link);
    }
    messages->failed |= !waiter;
    return waiter;
}

static void note_thread(struct line *line, bool sends, struct message_end end)
{
    line->shared |= line->threads[sends] && line->threads[sends] != end.thread->number + 1 &&
                    line->channel.comm != COMM_BY_HAND;
    line->threads[sends] = end.thread->number + 1;
}

static void put_first_of_size(struct line *line, int64_t bytes)
{
    size_t passed = 0;

    LIST_EACH (struct waiter, send, &line->sends, link) {
        if (send->end.bytes == bytes) {
            list_remove(&send->link);
            list_append(line->sends.next, &send->link);
        }
        if (send->end.bytes == bytes || ++passed == MAX_OVERTAKEN)
            return;
    }
}

/* It is this receive's turn. */
static void match_receive(struct messages *messages, struct line *line, struct message_end receive)
{
    if (line->shared)
        put_first_of_size(line, receive.bytes);
    if (line->send_count && !line->uncertain)
        emit(messages, line->channel, take_send(messages, line), receive);
    else
        insert_before(messages, &line->receives, receive, 0);
}

static void release_first_held(struct messages *messages, struct line *line)
{
    match_receive(messages, line, take_first(messages, &line->held));
    if (!--line->held_count)
        list_remove(&line->blocked);
}

static void release_held(struct messages *messages, struct line *line)
{
    while (line->held_count &&
           !posts_rival(&line->receiver->posts, &line->channel, FIRST_WAITER(&line->held)->order))
        release_first_held(messages, line);
    retire_if_idle(messages, line);
}

static void hold(struct messages *messages, struct line *line, struct message_end receive,
                 uint64_t order)
{
    struct list *place = &line->held;

    while (place->previous != &line->held &&
           LIST_MEMBER(place->previous, struct waiter, link)->order > order)
        place = place->previous;
    if (insert_before(messages, place, receive, order) && !line->held_count++)
        list_append(&line->receiver->blocked, &line->blocked);
}

static void place_receive(struct messages *messages, struct party *receiver, struct channel channel,
                          struct message_end receive, uint64_t order)
{
    struct line *line = line_of(messages, receiver, channel);

    if (!line) {
        emit_alone(messages, channel, receive, false);
        return;
    }
    line->receiver = receiver;
    note_thread(line, false, receive);
    if (line->held_count || posts_rival(&receiver->posts, &channel, order))
        hold(messages, line, receive, order);
    else
        match_receive(messages, line, receive);
    release_held(messages, line);
}

/* A receive that is cancelled has no size, or else lacks its peer or its tag. */
static bool cancels_send(const struct event *event)
{
    return event->kind == EVENT_CANCEL && event_integer(event, Event_Bytes) != NONE &&
           event_integer(event, Event_Peer) != NONE && event_integer(event, Event_Tag) != NONE;
}

struct channel message_channel(const struct event *event)
{
    int64_t own = event_rank(event), peer = event_integer(event, Event_Peer);
    bool sends = event->kind == EVENT_SEND || cancels_send(event);

    return (struct channel){event->thread->process->world, event_integer(event, Event_Comm),
                            sends ? own : peer, sends ? peer : own,
                            event_integer(event, Event_Tag)};
}

static struct message_end end_of(const struct event *event, uint64_t note)
{
    return (struct message_end){
        event->thread, event->name, event->site, event->time, event_integer(event, Event_Bytes),
        NONE,          NONE,        note};
}

static void add_send(struct messages *messages, struct party *sender, const struct event *event,
                     uint64_t note)
{
    struct channel channel = message_channel(event);
    struct message_end send = end_of(event, note);
    struct line *line = line_of(messages, sender, channel);

    if (line)
        note_thread(line, true, send);
    if (!line) {
        emit_alone(messages, channel, send, true);
    } else if (list_empty(&line->receives)) {
        line->send_count += insert_before(messages, &line->sends, send, 0);
    } else {
        emit(messages, channel, send, take_first(messages, &line->receives));
        retire_if_idle(messages, line);
    }
}

/* Sends have no numbers, so it takes the last of that size. */
static void withdraw_send(struct messages *messages, struct party *sender,
                          const struct event *event)
{
    struct line *line = line_of(messages, sender, message_channel(event));

    if (!line || !line->send_count)
        return;

    struct list *link = line->sends.previous;
    for (size_t passed = 1;
         passed < MIN(line->send_count, MAX_OVERTAKEN) &&
         LIST_MEMBER(link, struct waiter, link)->end.bytes != event_integer(event, Event_Bytes);
         passed++)
        link = link->previous;
    line->send_count--;
    take_first(messages, link->previous);
    retire_if_idle(messages, line);
}

/* A receive recorded by hand has no post, and says nothing of how long it waited. */
static void end_post(struct messages *messages, struct party *receiver, const struct event *event,
                     int64_t call_start)
{
    struct post *post = posts_find(&receiver->posts, event);
    struct message_end receive = end_of(event, post ? post->note : 0);
    uint64_t order = post ? post->order : ++receiver->posts.count;
    bool blocked_others =
        post && (event->kind == EVENT_CANCEL || post->peer == NONE || post->tag == NONE);

    if (post) {
        receive.waiting_since = call_start;
        receive.posted = post->time;
        posts_remove(&receiver->posts, post);
    }
    if (event->kind == EVENT_RECEIVE)
        place_receive(messages, receiver, message_channel(event), receive, order);
    if (blocked_others)
        LIST_EACH (struct line, line, &receiver->blocked, blocked)
            release_held(messages, line);
}

bool messages_add(struct messages *messages, const struct event *event, int64_t call_start,
                  uint64_t note)
{
    if ((event->kind < EVENT_SEND || event->kind > EVENT_CANCEL) && event->kind != EVENT_LOST)
        return true;

    struct party *party = party_of(messages, event->thread->process);
    if (!party)
        return false;
    party->lost_events |= event->kind == EVENT_LOST || event_follows_gap(event);
    if (event->kind == EVENT_SEND)
        add_send(messages, party, event, note);
    else if (event->kind == EVENT_POST)
        messages->failed |= !posts_add(&party->posts, event, note);
    else if (cancels_send(event))
        withdraw_send(messages, party, event);
    else if (event->kind != EVENT_LOST)
        end_post(messages, party, event, call_start);
    return !messages->failed;
}

/* Posts that name the channel outright are ahead of it if they came earlier, complete or not. */
int64_t messages_send_time(struct messages *messages, const struct event *event)
{
    struct party *party = party_of(messages, event->thread->process);
    struct channel channel = message_channel(event);
    const struct line *line = party ? line_of(messages, party, channel) : NULL;

    if (!line)
        return event->time;

    const struct post *own = posts_find(&party->posts, event);
    uint64_t order = own ? own->order : UINT64_MAX;
    size_t ahead = 0;
    LIST_EACH (struct post, post, &party->posts.pending, link) {
        if (post->order >= order)
            break;
        ahead +=
            post->comm == channel.comm && post->peer == channel.sender && post->tag == channel.tag;
    }
    LIST_EACH (struct waiter, held, &line->held, link)
        ahead += held->order < order;
    LIST_EACH (struct waiter, send, &line->sends, link)
        if (!ahead--)
            return send->end.time;
    return NONE;
}

void messages_prepare(const struct messages *messages, const struct trace_process *process)
{
    const struct party *party = process->index < messages->parties.capacity
                                    ? messages->parties.items[process->index]
                                    : NULL;

    if (!party || party->lines_retired != messages->lines_retired)
        return;
    prefetch(party, sizeof *party);
    for (size_t i = 0; i < KNOWN_LINES; i++)
        if (party->known[i])
            prefetch(party->known[i], sizeof(struct line));
    for (size_t i = 0; i < KNOWN_LINES; i++)
        if (party->known[i])
            prefetch(party->known[i]->sends.next, sizeof(struct waiter));
}

/* The rival never completed. It has taken a message from this line only if there is one to spare;
 * and if it is a wildcard, nobody can tell. */
static void settle_first_held(struct messages *messages, struct line *line)
{
    struct post *rival =
        line->send_count > line->held_count && !line->uncertain
            ? posts_rival(&line->receiver->posts, &line->channel, FIRST_WAITER(&line->held)->order)
            : NULL;

    if (!rival) {
        release_first_held(messages, line);
    } else if (rival->peer == NONE || rival->tag == NONE) {
        line->uncertain = true;
    } else {
        posts_remove(&line->receiver->posts, rival);
        emit_alone(messages, line->channel, take_send(messages, line), true);
    }
}

bool messages_finish_one(struct messages *messages, bool *ended)
{
    struct line *line = map_first(&messages->lines);

    *ended = !line;
    if (!line)
        return true;
    if (line->held_count)
        settle_first_held(messages, line);
    else if (line->send_count)
        emit_alone(messages, line->channel, take_send(messages, line), true);
    else if (!list_empty(&line->receives))
        emit_alone(messages, line->channel, take_first(messages, &line->receives), false);
    else
        retire(messages, line);
    return !messages->failed;
}

static void free_waiters(struct messages *messages, struct list *head)
{
    while (!list_empty(head))
        take_first(messages, head);
}

void messages_free(struct messages *messages)
{
    MAP_EACH (struct line, line, &messages->lines) {
        free_waiters(messages, &line->sends);
        free_waiters(messages, &line->receives);
        free_waiters(messages, &line->held);
    }
    for (size_t i = 0; i < messages->parties.capacity; i++) {
        if (messages->parties.items[i])
            posts_free(&messages->parties.items[i]->posts);
        free(messages->parties.items[i]);
    }
    for (struct list *spare = messages->spare_waiters, *next; spare; spare = next) {
        next = spare->next;
        free(LIST_MEMBER(spare, struct waiter, link));
    }
    free((void *)messages->parties.items);
    map_free(&messages->lines);
}

int64_t message_wait(const struct message *message)
{
    if (!message->send.thread || message->receive.waiting_since == NONE)
        return NONE;
    return MAX(MIN(message->send.time, message->receive.time) - message->receive.waiting_since, 0);
}

bool messages_list_pending(const struct messages *messages, pending_list *posts,
                           pending_list *sends)
{
    bool listed = true;

    for (size_t i = 0; i < messages->parties.capacity; i++) {
        if (!messages->parties.items[i])
            continue;
        LIST_EACH (struct post, post, &messages->parties.items[i]->posts.pending, link) {
            const struct trace_process *process = post->thread->process;

            listed &= ARRAY_PUSH(*posts, (struct pending){{process->world, post->comm, post->peer,
                                                           process->rank, post->tag},
                                                          post->thread,
                                                          post->time,
                                                          0,
                                                          NULL});
        }
    }
    MAP_EACH (struct line, line, &messages->lines) {
        size_t left = line->send_count -
                      MIN(line->held_count, line->send_count); /* the held have had theirs */

        LIST_EACH (struct waiter, send, &line->sends, link)
            if (left && left--)
                listed &=
                    ARRAY_PUSH(*sends, (struct pending){line->channel, send->end.thread,
                                                        send->end.time, send->end.bytes, NULL});
    }
    return listed;
}
