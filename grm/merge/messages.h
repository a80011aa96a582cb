/* Pairs sends with receives.
 *
 * On one channel, the Nth send belongs to the Nth receive in the order that the receives were
 * posted, not completed. So a completed receive is held back while an earlier post is pending that
 * could have taken a message from its channel. After a process has lost events, the counting is
 * off, and its messages stay unmatched.
 *
 * Threads that use one channel at once may get their turns in another order than their calls began.
 * There, a receive goes to the first send of its size. */
#pragma once

#include "grm/merge/merge.h"

/* One side of a message. `thread` is NULL if that side is missing. */
struct message_end {
    const struct trace_thread *thread;
    const struct name *name, *site;
    int64_t time, bytes;
    /* Of a receive: when the call that completed it began, and when it was posted; or NONE. */
    int64_t waiting_since, posted;
    uint64_t note; /* of the send, or of the post */
};

struct message {
    struct channel channel;
    struct message_end send, receive;
};

/* Start with it zeroed but for the first two. */
struct messages {
    bool (*emit)(void *context,
                 const struct message *message); /* false if memory ran out; may be NULL */
    void *context;
    struct map lines; /* by channel */
    size_t lines_retired;
    ARRAY(struct party *) parties; /* by process index */
    struct list *spare_waiters;
    bool failed;
};

/* These two return false if memory ran out. `call_start` is that of the event's block, or NONE. */
bool messages_add(struct messages *messages, const struct event *event, int64_t call_start,
                  uint64_t note);
/* Gives out one more of the messages that are left when the trace ends. Sets *ended after the last.
 */
bool messages_finish_one(struct messages *messages, bool *ended);
/* When the message was sent that this receive, not yet added, is going to get; NONE if not yet. */
int64_t messages_send_time(struct messages *messages, const struct event *event);
void messages_prepare(const struct messages *messages, const struct trace_process *process);
void messages_free(struct messages *messages);

/* Of a send or a receive. */
struct channel message_channel(const struct event *event);
/* How long the completing call had waited when the message was sent; NONE if that is unknown. */
int64_t message_wait(const struct message *message);

/* A post or a send that has no receive yet. A post's sender and tag may be NONE. */
struct pending {
    struct channel channel;
    const struct trace_thread *thread;
    int64_t time, bytes;
    const struct pending *partner; /* for the caller */
};

typedef ARRAY(struct pending) pending_list;

/* Each process's posts are in order, and so are each channel's sends. False if memory ran out. */
bool messages_list_pending(const struct messages *messages, pending_list *posts,
                           pending_list *sends);
