/* Serves a page on 127.0.0.1, to whoever has the token in its address. */
#pragma once

#include "common/base/random.h"
#include "common/web/page.h"

/* `name` is the path after the token. Returns false to leave it to the page's files. */
typedef bool private_page_handler(void *context, const char *name, struct http_request *request,
                                  struct http_reply *reply);

/* Start with it zeroed but for the first three. */
struct private_page {
    const struct page_file *files;
    private_page_handler *handler;
    void *context;
    struct http_server *http;
    char token[RANDOM_TOKEN_SIZE];
    char url[100];
};

/* A port of 0 is any free one. */
int private_page_start(struct private_page *page, int port, struct error *err);
/* Waits for the handlers that are running. */
void private_page_stop(struct private_page *page);
