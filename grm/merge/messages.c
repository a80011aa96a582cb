#include "grm/merge/messages.h"

#include "common/base/list.h"
#include "grm/trace/arena.h"

/* Idle lines are kept for their next message, up to this many in all. */
enum { LINES_KEPT = 1 << 14 };
enum { MAX_OVERTAKEN = 1024 };

/* A post that is pending. Its peer and tag are NONE for wildcards. */
struct post {
    struct list link;
    uint64_t order;
    int64_t comm, peer, tag, time;
    const struct trace_thread *thread;
    uint64_t note;
    bool is_mapped; /* else it is a thread's own, for its blocking receives */
};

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
    struct receiver *receiver; /* of those held */
    struct list blocked;       /* its link in the receiver's list, while any are held */
    bool uncertain;
    int64_t threads[2]; /* of the last send and the last receive, plus 1 */
    bool shared;        /* by several threads at one end */
};

struct receiver {
    struct list pending; /* posts, in order */
    struct list blocked; /* lines */
    bool lost_events;
};

#define FIRST_WAITER(head) LIST_MEMBER((head)->next, struct waiter, link)

static struct receiver *receiver_of(struct messages *messages, const struct trace_process *process)
{
    if (!ARRAY_RESERVE(messages->receivers, process->index + 1))
        return NULL;

    struct receiver **receiver = &messages->receivers.items[process->index];
    if (!*receiver && (*receiver = calloc(1, sizeof **receiver))) {
        list_init(&(*receiver)->pending);
        list_init(&(*receiver)->blocked);
    }
    return *receiver;
}

static struct line *obtain_line(struct messages *messages, struct channel channel)
{
    struct line *line = map_obtain(&messages->lines, &channel, sizeof channel, sizeof *line);

    if (line && !line->sends.next) {
        line->channel = channel;
        list_init(&line->sends);
        list_init(&line->receives);
        list_init(&line->held);
        list_init(&line->blocked);
    }
    return line;
}

static bool is_idle(const struct line *line)
{
    return !line->send_count && !line->held_count && list_empty(&line->receives);
}

static void retire_if_idle(struct messages *messages, struct line *line)
{
    if (messages->lines.count > LINES_KEPT && is_idle(line))
        map_remove(&messages->lines, line);
}

static void emit(struct messages *messages, struct channel channel, struct message_end send,
                 struct message_end receive)
{
    messages->failed |=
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

static struct post *find_rival(const struct receiver *receiver, const struct channel *channel,
                               uint64_t order)
{
    LIST_EACH (struct post, post, &receiver->pending, link) {
        if (post->order > order)
            break;
        if (post->comm == channel->comm && (post->peer == NONE || post->peer == channel->sender) &&
            (post->tag == NONE || post->tag == channel->tag))
            return post;
    }
    return NULL;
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
           !find_rival(line->receiver, &line->channel, FIRST_WAITER(&line->held)->order))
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

static void place_receive(struct messages *messages, struct receiver *receiver,
                          struct channel channel, struct message_end receive, uint64_t order)
{
    struct line *line = receiver->lost_events ? NULL : obtain_line(messages, channel);

    if (!line) {
        messages->failed |= !receiver->lost_events;
        emit_alone(messages, channel, receive, false);
        return;
    }
    line->receiver = receiver;
    note_thread(line, false, receive);
    if (line->held_count || find_rival(receiver, &channel, order))
        hold(messages, line, receive, order);
    else
        match_receive(messages, line, receive);
    release_held(messages, line);
}

static struct channel channel_of(const struct event *event)
{
    int64_t own = event_rank(event), peer = event_integer(event, Event_Peer);
    bool sends = event->kind == EVENT_SEND;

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

static void add_send(struct messages *messages, const struct receiver *sender,
                     const struct event *event, uint64_t note)
{
    struct channel channel = channel_of(event);
    struct message_end send = end_of(event, note);
    struct line *line = sender->lost_events ? NULL : obtain_line(messages, channel);

    if (line)
        note_thread(line, true, send);
    if (!line) {
        messages->failed |= !sender->lost_events;
        emit_alone(messages, channel, send, true);
    } else if (list_empty(&line->receives)) {
        line->send_count += insert_before(messages, &line->sends, send, 0);
    } else {
        emit(messages, channel, send, take_first(messages, &line->receives));
        retire_if_idle(messages, line);
    }
}

/* A blocking receive has no request, and a thread has only one of those at a time. */
static struct post *post_of(struct messages *messages, const struct event *event, bool create)
{
    int64_t key[] = {event->thread->process->number, event_integer(event, Event_Request)};

    if (key[1] != NONE)
        return create ? map_obtain(&messages->posts, key, sizeof key, sizeof(struct post))
                      : map_find(&messages->posts, key, sizeof key);
    if (!ARRAY_RESERVE(messages->blocking_posts, event->thread->index + 1))
        return NULL;

    struct post **own = &messages->blocking_posts.items[event->thread->index];
    if (!*own && create)
        *own = calloc(1, sizeof **own);
    return *own && (create || (*own)->order) ? *own : NULL;
}

static void add_post(struct messages *messages, struct receiver *receiver,
                     const struct event *event, uint64_t note)
{
    struct post *post = post_of(messages, event, true);

    if (!post) {
        messages->failed = true;
        return;
    }
    if (post->order)
        list_remove(&post->link);
    *post = (struct post){.order = ++messages->post_count,
                          .comm = event_integer(event, Event_Comm),
                          .peer = event_integer(event, Event_Peer),
                          .tag = event_integer(event, Event_Tag),
                          .time = event->time,
                          .thread = event->thread,
                          .note = note,
                          .is_mapped = event_integer(event, Event_Request) != NONE};
    list_append(&receiver->pending, &post->link);
}

static void remove_post(struct messages *messages, struct post *post)
{
    list_remove(&post->link);
    post->order = 0;
    if (post->is_mapped)
        map_remove(&messages->posts, post);
}

/* A receive recorded by hand has no post, and says nothing of how long it waited. */
static void end_post(struct messages *messages, struct receiver *receiver,
                     const struct event *event, int64_t call_start)
{
    struct post *post = post_of(messages, event, false);
    struct message_end receive = end_of(event, post ? post->note : 0);
    uint64_t order = post ? post->order : ++messages->post_count;
    bool blocked_others =
        post && (event->kind == EVENT_CANCEL || post->peer == NONE || post->tag == NONE);

    if (post) {
        receive.waiting_since = call_start;
        receive.posted = post->time;
        remove_post(messages, post);
    }
    if (event->kind == EVENT_RECEIVE)
        place_receive(messages, receiver, channel_of(event), receive, order);
    if (blocked_others)
        LIST_EACH (struct line, line, &receiver->blocked, blocked)
            release_held(messages, line);
}

bool messages_add(struct messages *messages, const struct event *event, int64_t call_start,
                  uint64_t note)
{
    if ((event->kind < EVENT_SEND || event->kind > EVENT_CANCEL) && event->kind != EVENT_LOST)
        return true;

    struct receiver *receiver = receiver_of(messages, event->thread->process);
    if (!receiver)
        return false;
    if (event->kind == EVENT_LOST)
        receiver->lost_events = true;
    else if (event->kind == EVENT_SEND)
        add_send(messages, receiver, event, note);
    else if (event->kind == EVENT_POST)
        add_post(messages, receiver, event, note);
    else
        end_post(messages, receiver, event, call_start);
    return !messages->failed;
}

/* The rival never completed. It has taken a message from this line only if there is one to spare;
 * and if it is a wildcard, nobody can tell. */
static void settle_first_held(struct messages *messages, struct line *line)
{
    struct post *rival =
        line->send_count > line->held_count && !line->uncertain
            ? find_rival(line->receiver, &line->channel, FIRST_WAITER(&line->held)->order)
            : NULL;

    if (!rival) {
        release_first_held(messages, line);
    } else if (rival->peer == NONE || rival->tag == NONE) {
        line->uncertain = true;
    } else {
        remove_post(messages, rival);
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
        map_remove(&messages->lines, line);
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
    for (size_t i = 0; i < messages->receivers.capacity; i++)
        free(messages->receivers.items[i]);
    for (size_t i = 0; i < messages->blocking_posts.capacity; i++)
        free(messages->blocking_posts.items[i]);
    for (struct list *spare = messages->spare_waiters, *next; spare; spare = next) {
        next = spare->next;
        free(LIST_MEMBER(spare, struct waiter, link));
    }
    free((void *)messages->blocking_posts.items);
    free(messages->receivers.items);
    map_free(&messages->lines);
    map_free(&messages->posts);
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

    for (size_t i = 0; i < messages->receivers.capacity; i++) {
        if (!messages->receivers.items[i])
            continue;
        LIST_EACH (struct post, post, &messages->receivers.items[i]->pending, link) {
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
