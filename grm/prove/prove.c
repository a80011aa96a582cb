#include "grm/prove/prove.h"

#include "common/base/spawn.h"
#include "common/web/private_page.h"
#include "grm/merge/collection_request.h"
#include "grm/prove/inquiry.h"
#include "grm/prove/scene.h"
#include "grm/prove/source.h"

#include <pthread.h>
#include <stdio.h>

extern const struct page_file prove_page[];

/* Far beyond any job, and safe to add to a time. */
#define MAX_TIME (INT64_C(1) << 60)

struct prove {
    pthread_mutex_t lock; /* guards the scene */
    atomic_int requests;  /* that want the lock, which the indexer then leaves to them */
    struct scene scene;
    struct inquiry inquiry;
    pthread_t indexer;
    bool indexing;
    atomic_bool stopping, has_painted;
    struct private_page page;
};

static void *keep_indexing(void *context)
{
    struct prove *prove = context;
    int64_t patience = clock_monotonic() + 2 * SECOND;

    /* With a sketch to show, the browser needs the cores first. */
    while (prove->scene.sketch_edge != NONE && !prove->has_painted && !prove->stopping &&
           clock_monotonic() < patience)
        clock_sleep(TRACE_POLL);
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

static int read_stretch(const struct http_request *request, int64_t *from, int64_t *to,
                        struct error *err)
{
    return read_number(request, "from", -MAX_TIME, MAX_TIME, from) &&
                   read_number(request, "to", *from + 1, MAX_TIME, to)
               ? 0
               : error_set(err, "from and to must be whole numbers in their ranges");
}

static const char *text_of(const struct http_request *request, const char *name)
{
    return http_parameter(request, name) ? http_parameter(request, name) : "";
}

static int serve_state(struct prove *prove, struct http_request *request, struct buffer *out,
                       struct error *)
{
    int64_t first_name;

    scene_describe(
        &prove->scene,
        read_number(request, "names", 0, INT64_MAX, &first_name) ? (size_t)first_name : 0, out);
    return 0;
}

static int serve_picture(struct prove *prove, struct http_request *request, struct buffer *out,
                         struct error *err)
{
    struct picture_request picture = {.processes = http_parameter(request, "processes")};

    prove->has_painted = true;
    if (!read_number(request, "pixels", 2, 1 << 14, &picture.pixels))
        return error_set(err, "pixels must be a whole number in its range");
    return read_stretch(request, &picture.from, &picture.to, err) < 0
               ? -1
               : scene_picture(&prove->scene, picture, out, err);
}

static int serve_source(struct prove *prove, struct http_request *request, struct buffer *out,
                        struct error *err)
{
    return source_write(prove->scene.trace, text_of(request, "site"), out, err);
}

static int serve_sql(struct prove *prove, struct http_request *request, struct buffer *out,
                     struct error *err)
{
    return inquiry_query(&prove->inquiry, text_of(request, "sql"), out, err);
}

static int serve_statistics(struct prove *prove, struct http_request *request, struct buffer *out,
                            struct error *err)
{
    int64_t origin, from, to;

    if (!read_number(request, "origin", 0, INT64_MAX - MAX_TIME, &origin))
        return error_set(err, "the origin must be the job's");
    return read_stretch(request, &from, &to, err) < 0
               ? -1
               : inquiry_statistics(&prove->inquiry,
                                    (struct stretch_of_time){origin, origin + from, origin + to},
                                    out, err);
}

static int serve_collect(struct prove *prove, struct http_request *, struct buffer *,
                         struct error *err)
{
    return collection_ask(prove->scene.trace->spools.folder, err);
}

static const struct service {
    const char *name;
    int (*serve)(struct prove *prove, struct http_request *request, struct buffer *out,
                 struct error *err);
    bool uses_scene;
} services[] = {{"state", serve_state, true},
                {"picture", serve_picture, true},
                {"source", serve_source, true},
                {"collect", serve_collect, true},
                {"sql", serve_sql, false},
                {"statistics", serve_statistics, false},
                {0}};

static bool handle(void *context, const char *name, struct http_request *request,
                   struct http_reply *reply)
{
    const struct service *service = services;
    struct prove *prove = context;
    struct error err;

    while (service->name && strcmp(service->name, name) != 0)
        service++;
    if (!service->name)
        return false;
    if (service->uses_scene) {
        prove->requests++;
        pthread_mutex_lock(&prove->lock);
    }
    if (service->serve(prove, request, &reply->body, &err) < 0) {
        reply->status = err.kind == ERROR_PERMANENT ? 400 : 500;
        buffer_clear(&reply->body);
        buffer_append_text(&reply->body, err.message);
    }
    if (service->uses_scene) {
        prove->requests--;
        pthread_mutex_unlock(&prove->lock);
    }
    return true;
}

static int start(struct prove *prove, const char *path, int port, struct error *err)
{
    prove->inquiry = (struct inquiry){path, .lock = PTHREAD_MUTEX_INITIALIZER};
    prove->page = (struct private_page){prove_page, handle, .context = prove};
    if (scene_open(&prove->scene, path, err) < 0 || scene_sketch(&prove->scene, err) < 0 ||
        private_page_start(&prove->page, port, err) < 0)
        return -1;
    prove->indexing = spawn_thread(&prove->indexer, keep_indexing, prove, err) == 0;
    return prove->indexing ? 0 : -1;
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
    prove->inquiry.cancelled = true;
    if (prove->indexing)
        pthread_join(prove->indexer, NULL);
    private_page_stop(&prove->page);
    inquiry_free(&prove->inquiry);
    scene_free(&prove->scene);
    free(prove);
}
