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
    int64_t comm, peer, tag;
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
    struct message_end missing = {NULL, NONE, NONE, NONE, NONE};

    emit(messages, channel, sends ? end : missing, sends ? missing : end);
}

static struct message_end take_first(struct list *head)
{
    struct waiter *first = FIRST_WAITER(head);
    struct message_end end = first->end;

    list_remove_first(head);
    free(first);
    return end;
}

static struct message_end take_send(struct line *line)
{
    line->send_count--;
    return take_first(&line->sends);
}

static bool insert_before(struct messages *messages, struct list *place, struct message_end end,
                          uint64_t order)
{
    struct waiter *waiter = malloc(sizeof *waiter);

    if (waiter) {
        *waiter = (struct waiter){.order = order, .end = end};
        list_append(place, &waiter->link);
    }
    messages->failed |= !waiter;
    return waiter;
}

static void note_thread(struct line *line, bool sends, struct message_end end)
{
    line->shared |= line->threads[sends] && line->threads[sends] != end.thread + 1 &&
                    line->channel.comm != COMM_BY_HAND;
    line->threads[sends] = end.thread + 1;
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
        emit(messages, line->channel, take_send(line), receive);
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
    match_receive(messages, line, take_first(&line->held));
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

static struct message_end end_of(const struct event *event, int64_t waiting_since)
{
    return (struct message_end){event->thread->process, event->time,
                                event_integer(event, Event_Bytes), event->thread->number,
                                waiting_since};
}

static void add_send(struct messages *messages, const struct receiver *sender,
                     const struct event *event)
{
    struct channel channel = channel_of(event);
    struct message_end send = end_of(event, NONE);
    struct line *line = sender->lost_events ? NULL : obtain_line(messages, channel);

    if (line)
        note_thread(line, true, send);
    if (!line) {
        messages->failed |= !sender->lost_events;
        emit_alone(messages, channel, send, true);
    } else if (list_empty(&line->receives)) {
        line->send_count += insert_before(messages, &line->sends, send, 0);
    } else {
        emit(messages, channel, send, take_first(&line->receives));
        retire_if_idle(messages, line);
    }
}

/* A blocking receive has no request, and a thread has only one of those at a time. */
struct post_key {
    int64_t process, request, thread;
};

static struct post_key post_key_of(const struct event *event)
{
    int64_t request = event_integer(event, Event_Request);

    return (struct post_key){event->thread->process->number, request,
                             request == NONE ? event->thread->number : NONE};
}

static void add_post(struct messages *messages, struct receiver *receiver,
                     const struct event *event)
{
    struct post_key key = post_key_of(event);
    struct post *post = map_obtain(&messages->posts, &key, sizeof key, sizeof *post);

    if (!post) {
        messages->failed = true;
        return;
    }
    if (post->order)
        list_remove(&post->link);
    *post = (struct post){.order = ++messages->post_count,
                          .comm = event_integer(event, Event_Comm),
                          .peer = event_integer(event, Event_Peer),
                          .tag = event_integer(event, Event_Tag)};
    list_append(&receiver->pending, &post->link);
}

static void remove_post(struct messages *messages, struct post *post)
{
    list_remove(&post->link);
    map_remove(&messages->posts, post);
}

/* A receive recorded by hand has no post, and says nothing of how long it waited. */
static void end_post(struct messages *messages, struct receiver *receiver,
                     const struct event *event, int64_t call_start)
{
    struct post_key key = post_key_of(event);
    struct post *post = map_find(&messages->posts, &key, sizeof key);
    struct message_end receive = end_of(event, post ? call_start : NONE);
    uint64_t order = post ? post->order : ++messages->post_count;
    bool blocked_others =
        post && (event->kind == EVENT_CANCEL || post->peer == NONE || post->tag == NONE);

    if (post)
        remove_post(messages, post);
    if (event->kind == EVENT_RECEIVE)
        place_receive(messages, receiver, channel_of(event), receive, order);
    if (blocked_others)
        LIST_EACH (struct line, line, &receiver->blocked, blocked)
            release_held(messages, line);
}

bool messages_add(struct messages *messages, const struct event *event, int64_t call_start)
{
    if ((event->kind < EVENT_SEND || event->kind > EVENT_CANCEL) && event->kind != EVENT_LOST)
        return true;

    struct receiver *receiver = receiver_of(messages, event->thread->process);
    if (!receiver)
        return false;
    if (event->kind == EVENT_LOST)
        receiver->lost_events = true;
    else if (event->kind == EVENT_SEND)
        add_send(messages, receiver, event);
    else if (event->kind == EVENT_POST)
        add_post(messages, receiver, event);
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
        emit_alone(messages, line->channel, take_send(line), true);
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
        emit_alone(messages, line->channel, take_send(line), true);
    else if (!list_empty(&line->receives))
        emit_alone(messages, line->channel, take_first(&line->receives), false);
    else
        map_remove(&messages->lines, line);
    return !messages->failed;
}

static void free_waiters(struct list *head)
{
    while (!list_empty(head))
        take_first(head);
}

void messages_free(struct messages *messages)
{
    MAP_EACH (struct line, line, &messages->lines) {
        free_waiters(&line->sends);
        free_waiters(&line->receives);
        free_waiters(&line->held);
    }
    for (size_t i = 0; i < messages->receivers.capacity; i++)
        free(messages->receivers.items[i]);
    free(messages->receivers.items);
    map_free(&messages->lines);
    map_free(&messages->posts);
}

int64_t message_wait(const struct message *message)
{
    if (!message->send.process || message->receive.waiting_since == NONE)
        return NONE;
    return MAX(MIN(message->send.time, message->receive.time) - message->receive.waiting_since, 0);
}
