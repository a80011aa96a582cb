#include "grm/merge/posts.h"

void posts_init(struct posts *posts)
{
    list_init(&posts->pending);
}

void posts_free(struct posts *posts)
{
    map_free(&posts->far);
}

static inline struct post_key key_of(const struct event *event)
{
    return (struct post_key){event->request, event->request == NONE ? event->thread->number : 0};
}

static inline struct post *near_place(struct posts *posts, struct post_key key)
{
    return &posts->near[(uint64_t)(key.request ^ key.thread) % NEAR_POSTS];
}

struct post *posts_find(struct posts *posts, const struct event *event)
{
    struct post_key key = key_of(event);
    struct post *post = near_place(posts, key);

    if (post->order && post->key.request == key.request && post->key.thread == key.thread)
        return post;
    return posts->far.count ? map_find(&posts->far, &key, sizeof key) : NULL;
}

bool posts_add(struct posts *posts, const struct event *event, uint64_t note)
{
    struct post_key key = key_of(event);
    struct post *post = posts_find(posts, event);

    if (post)
        list_remove(&post->link);
    else if ((post = near_place(posts, key))->order &&
             !(post = map_obtain(&posts->far, &key, sizeof key, sizeof *post)))
        return false;
    post->order = ++posts->count;
    post->key = key;
    post->comm = event->shape->comm;
    post->peer = event->shape->peer;
    post->tag = event->shape->tag;
    post->time = event->time;
    post->thread = event->thread;
    post->note = note;
    list_append(&posts->pending, &post->link);
    return true;
}

void posts_remove(struct posts *posts, struct post *post)
{
    list_remove(&post->link);
    post->order = 0;
    if (post != near_place(posts, post->key))
        map_remove(&posts->far, post);
}

struct post *posts_rival(const struct posts *posts, const struct channel *channel, uint64_t order)
{
    LIST_EACH (struct post, post, &posts->pending, link) {
        if (post->order > order)
            break;
        if (post->comm == channel->comm && (post->peer == NONE || post->peer == channel->sender) &&
            (post->tag == NONE || post->tag == channel->tag))
            return post;
    }
    return NULL;
}
