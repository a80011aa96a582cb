#include "common/web/private_page.h"

#include "common/base/number.h"
#include "common/web/listener.h"

#include <stdio.h>
#include <string.h>

/* The token is the first step of the path, so that the page's own relative links carry it. A cookie
 * would go to every other port of the host too. Returns the rest of the path, or NULL. */
static const char *after_token(const struct private_page *page, const char *path)
{
    size_t size = RANDOM_TOKEN_SIZE - 1;
    int difference = 0;

    if (strlen(path) < size + 2 || path[size + 1] != '/')
        return NULL;
    for (size_t i = 0; i < size; i++) /* takes the same time wherever they differ */
        difference |= path[i + 1] ^ page->token[i];
    return difference ? NULL : path + size + 2;
}

static int check_token(void *page, struct http_request *request, struct ration **,
                       struct error *err)
{
    return after_token(page, http_path(request)) ? 0 : error_set(err, "the token is wrong");
}

static void handle(void *context, struct http_request *request, struct http_reply *reply)
{
    struct private_page *page = context;
    const char *name = after_token(page, http_path(request));

    page_protect(reply);
    if (!name) {
        reply->status = 403;
        buffer_append_text(&reply->body,
                           "Open the whole address that was printed, with its token.\n");
    } else if (!page->handler(page->context, name, request, reply)) {
        page_serve(page->files, name, reply);
    }
}

int private_page_start(struct private_page *page, int port, struct error *err)
{
    struct http_options options = {.max_head = 32 * KIB,
                                   .max_body = 16 * MIB,
                                   .connections = 4096,
                                   .payer = check_token,
                                   .handler = handle,
                                   .context = page};
    int listener = listener_open("127.0.0.1", &port, err);

    random_token(page->token);
    snprintf(page->url, sizeof page->url, "http://127.0.0.1:%d/%s/", port, page->token);
    return listener >= 0 && (page->http = http_start(listener, options, err)) ? 0 : -1;
}

void private_page_stop(struct private_page *page)
{
    http_stop(page->http);
    page->http = NULL;
}
