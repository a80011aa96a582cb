#include "grm/prove/prove.h"

#include "common/base/random.h"
#include "common/web/embedded.h"
#include "common/web/listener.h"
#include "grm/prove/scene.h"

#include <pthread.h>
#include <stdio.h>

#define PAGE_FILES(FILE) \
    FILE(index_html, "index.html") \
    FILE(style_css, "style.css") \
    FILE(main_js, "main.js") \
    FILE(server_js, "server.js") \
    FILE(viewport_js, "viewport.js") \
    FILE(layout_js, "layout.js") \
    FILE(diagram_js, "diagram.js") \
    FILE(colours_js, "colours.js") \
    FILE(units_js, "units.js") \
    FILE(panels_js, "panels.js") \
    FILE(input_js, "input.js")
#define EMBED_PAGE_FILE(symbol, name) EMBED(symbol, "grm/prove/page/" name)
#define LIST_PAGE_FILE(symbol, name) {name, symbol##_start, symbol##_end},

PAGE_FILES(EMBED_PAGE_FILE)
static const struct embedded_file page_files[] = {PAGE_FILES(LIST_PAGE_FILE){0}};

/* Far beyond any job, and safe to add to a time. */
#define MAX_TIME (INT64_C(1) << 60)

struct prove {
    pthread_mutex_t lock; /* guards the scene */
    atomic_int requests;  /* that want the lock, which the indexer then leaves to them */
    struct scene scene;
    pthread_t indexer;
    bool indexing;
    atomic_bool stopping;
    struct http_server *http;
    char token[RANDOM_TOKEN_SIZE];
    char url[100];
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

/* The token is the first step of the path, so that the page's own relative links carry it. A cookie
 * would go to every other port of the host too. Returns the rest of the path, or NULL. */
static const char *after_token(const struct prove *prove, const char *path)
{
    size_t size = RANDOM_TOKEN_SIZE - 1;
    int difference = 0;

    if (strlen(path) < size + 2 || path[size + 1] != '/')
        return NULL;
    for (size_t i = 0; i < size; i++) /* takes the same time wherever they differ */
        difference |= path[i + 1] ^ prove->token[i];
    return difference ? NULL : path + size + 2;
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

static void handle(void *context, struct http_request *request, struct http_reply *reply)
{
    struct prove *prove = context;
    const char *name = after_token(prove, http_path(request));

    embedded_protect(reply);
    if (!name) {
        reply->status = 403;
        buffer_append_text(&reply->body,
                           "Open the whole address that grm printed, with its token.\n");
    } else if (!strcmp(name, "state") || !strcmp(name, "picture")) {
        prove->requests++;
        pthread_mutex_lock(&prove->lock);
        (strcmp(name, "state") ? serve_picture : serve_state)(&prove->scene, request, reply);
        prove->requests--;
        pthread_mutex_unlock(&prove->lock);
    } else {
        embedded_serve(page_files, *name ? name : "index.html", reply);
    }
}

static int start(struct prove *prove, const char *path, int port, struct error *err)
{
    struct http_options options = {.max_head = 32 * KIB, .handler = handle, .context = prove};
    int listener =
        scene_open(&prove->scene, path, err) < 0 ? -1 : listener_open("127.0.0.1", &port, err);

    random_token(prove->token);
    snprintf(prove->url, sizeof prove->url, "http://127.0.0.1:%d/%s/", port, prove->token);
    if (listener < 0 || !(prove->http = http_start(listener, options, err)))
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
    return prove->url;
}

void prove_stop(struct prove *prove)
{
    if (!prove)
        return;
    prove->stopping = true;
    if (prove->indexing)
        pthread_join(prove->indexer, NULL);
    http_stop(prove->http);
    scene_free(&prove->scene);
    free(prove);
}
