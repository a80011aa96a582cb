/* The receives that one process has posted and not yet completed. */
#pragma once

#include "common/base/list.h"
#include "grm/merge/event.h"

/* A blocking receive has no request, and a thread has only one of those at a time. */
struct post_key {
    int64_t request, thread;
};

struct post {
    struct list link;
    uint64_t order; /* from 1; 0 in a vacant one */
    struct post_key key;
    int64_t comm, peer, tag, time; /* the peer and the tag are NONE for wildcards */
    const struct trace_thread *thread;
    uint64_t note;
};

enum { NEAR_POSTS = 4 };

struct posts {
    struct list pending; /* in order */
    uint64_t count;      /* of all that there have been */
    struct map far;      /* those whose place in `near` was taken */
    struct post near[NEAR_POSTS];
};

/* Starts a zeroed one, which must not move afterwards. */
void posts_init(struct posts *posts);
void posts_free(struct posts *posts);

/* False if memory ran out. */
bool posts_add(struct posts *posts, const struct event *event, uint64_t note);
/* The one that this receive or cancel ends; or NULL. */
struct post *posts_find(struct posts *posts, const struct event *event);
void posts_remove(struct posts *posts, struct post *post);
/* The first that came no later than `order`, and could take a message from the channel; or NULL. */
struct post *posts_rival(const struct posts *posts, const struct channel *channel, uint64_t order);
