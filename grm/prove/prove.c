#include "grm/prove/prove.h"

#include "common/web/private_page.h"
#include "grm/prove/scene.h"

#include <pthread.h>
#include <stdio.h>

extern const struct page_file prove_page[];

/* Far beyond any job, and safe to add to a time. */
#define MAX_TIME (INT64_C(1) << 60)

struct prove {
    pthread_mutex_t lock; /* guards the scene */
    atomic_int requests;  /* that want the lock, which the indexer then leaves to them */
    struct scene scene;
    pthread_t indexer;
    bool indexing;
    atomic_bool stopping;
    struct private_page page;
};

static void *keep_indexing(void *context)
{
    struct prove *prove = context;

    while (!prove->stopping && !scene_is_final(&prove->scene)) {
        pthread_mutex_lock(&prove->lock);
        scene_advance(&prove->scene);
        pthread_mutex_unlock(&prove->lock);
        if (prove->scene.caught_up || prove->requests)
            clock_sleep(prove->scene.caught_up ? TRACE_POLL : MILLISECOND);
    }
    return NULL;
}

static bool read_number(const struct http_request *request, const char *name, int64_t low,
                        int64_t high, int64_t *number)
{
    const char *text = http_parameter(request, name);

    return text && number_parse(text, low, high, number);
}

static void serve_state(struct scene *scene, struct http_request *request, struct http_reply *reply)
{
    int64_t first_name;

    reply->type = "application/json";
    scene_describe(
        scene, read_number(request, "names", 0, INT64_MAX, &first_name) ? (size_t)first_name : 0,
        &reply->body);
}

static void serve_picture(struct scene *scene, struct http_request *request,
                          struct http_reply *reply)
{
    int64_t from, to, pixels;
    struct error err;

    if (!read_number(request, "from", -MAX_TIME, MAX_TIME, &from) ||
        !read_number(request, "to", from, MAX_TIME, &to) ||
        !read_number(request, "pixels", 2, 1 << 14, &pixels)) {
        reply->status = 400;
        buffer_append_text(&reply->body,
                           "from, to and pixels must be whole numbers in their ranges\n");
    } else if (scene_picture(scene, from, to, pixels, &reply->body, &err) < 0) {
        reply->status = 500;
        buffer_clear(&reply->body);
        buffer_append_text(&reply->body, err.message);
    } else {
        reply->type = "application/octet-stream";
    }
}

static bool handle(void *context, const char *name, struct http_request *request,
                   struct http_reply *reply)
{
    struct prove *prove = context;

    if (strcmp(name, "state") != 0 && strcmp(name, "picture") != 0)
        return false;
    prove->requests++;
    pthread_mutex_lock(&prove->lock);
    (strcmp(name, "state") ? serve_picture : serve_state)(&prove->scene, request, reply);
    prove->requests--;
    pthread_mutex_unlock(&prove->lock);
    return true;
}

static int start(struct prove *prove, const char *path, int port, struct error *err)
{
    prove->page = (struct private_page){prove_page, handle, .context = prove};
    if (scene_open(&prove->scene, path, err) < 0 || private_page_start(&prove->page, port, err) < 0)
        return -1;
    errno = pthread_create(&prove->indexer, NULL, keep_indexing, prove);
    prove->indexing = !errno;
    return prove->indexing ? 0 : error_system(err, "cannot start a thread");
}

struct prove *prove_start(const char *path, int port, struct error *err)
{
    struct prove *prove = calloc(1, sizeof *prove);

    if (!prove) {
        error_no_memory(err);
        return NULL;
    }
    pthread_mutex_init(&prove->lock, NULL);
    if (start(prove, path, port, err) == 0)
        return prove;
    prove_stop(prove);
    return NULL;
}

const char *prove_url(const struct prove *prove)
{
    return prove->page.url;
}

void prove_stop(struct prove *prove)
{
    if (!prove)
        return;
    prove->stopping = true;
    if (prove->indexing)
        pthread_join(prove->indexer, NULL);
    private_page_stop(&prove->page);
    scene_free(&prove->scene);
    free(prove);
}
