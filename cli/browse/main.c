/* What `rgma browse` runs. A browser can use neither a Unix socket nor a grid proxy, so this serves
 * it the server's page, and passes on the page's calls as the user's own. It is a program apart,
 * so that rgma need not load an HTTP server. */
#include "common/base/log.h"
#include "common/base/protocol.h"
#include "common/web/desktop.h"
#include "common/web/private_page.h"
#include "librgma/connection.h"
#include "librgma/own_server.h"
#include "librgma/request.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

extern const struct page_file server_page[];

/* An own server may have left while no page was open. */
static const struct site *find_site(bool own_server, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    const struct site *site = own_server && own_server_reach(err) < 0 ? NULL : site_find(NULL, err);
    pthread_mutex_unlock(&lock);
    return site;
}

static void add_parameter(void *request, const char *name, const char *value)
{
    request_add_text(request, name, value);
}

static int pass_on(bool own_server, const char *path, struct http_request *from,
                   struct reply *reply, struct error *err)
{
    static const char letters[] = "/ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const struct site *site = find_site(own_server, err);
    struct request request = {0};

    if (!site)
        return -1;
    if (path[strspn(path, letters)] || strstr(path, "Token")) /* which would outlast this program */
        return error_set(err, "the page may not call %s", path);
    if (http_check(from, err) < 0)
        return -1;
    http_visit_parameters(from, add_parameter, &request);

    int status =
        buffer_check(&request.parameters, err) < 0
            ? -1
            : connection_post(site, (struct post){path, &request.parameters, false, USUAL_PATIENCE},
                              reply, err);
    request_free(&request);
    return status;
}

static bool handle(void *own_server, const char *name, struct http_request *request,
                   struct http_reply *reply)
{
    struct reply answer = {0};
    struct error err;

    if (!strchr(name, '/'))
        return false;
    if (pass_on(*(bool *)own_server, name, request, &answer, &err) < 0) {
        reply->status = 502;
        buffer_append_text(&reply->body, err.message);
    } else {
        buffer_append(&reply->body, answer.body.data, answer.body.size);
    }
    reply_free(&answer);
    return true;
}

/* Its arguments are the port, and "own" or "named" for the server. rgma has checked them. */
int main(int argc, char **argv)
{
    static bool own_server;
    static struct private_page page = {server_page, handle, .context = &own_server};
    sigset_t signals = stop_signals();
    struct error err;

    if (argc != 3) {
        log_line("\"rgma browse\" runs this program");
        return EXIT_FAILURE;
    }
    own_server = !strcmp(argv[2], "own");
    sigprocmask(SIG_BLOCK, &signals, NULL);
    if (private_page_start(&page, (int)strtol(argv[1], NULL, 10), &err) < 0) {
        log_line("%s", err.message);
        return EXIT_FAILURE;
    }
    puts(page.url);
    fflush(stdout);
    log_line("that address acts as you, until Ctrl-C");
    desktop_show_until_stopped(page.url);
    _Exit(EXIT_SUCCESS); /* without waiting for a query that is under way */
}
