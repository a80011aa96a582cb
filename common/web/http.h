/* Serves HTTP on a listening socket, with a thread for each connection. */
#pragma once

#include "common/base/buffer.h"

#include <sys/types.h>

struct http_server;
struct http_request;

struct http_reply {
    unsigned status;  /* 200 unless changed */
    const char *type; /* must be static */
    struct buffer body;
    struct buffer headers; /* filled by http_add_header() */
};

/* Called once the whole request is there. It may block. */
typedef void http_handler(void *context, struct http_request *request, struct http_reply *reply);

struct http_options {
    size_t max_head; /* the request line and the headers */
    size_t max_body;
    http_handler *handler;
    void *context;
};

/* Takes over `listener`. */
struct http_server *http_start(int listener, struct http_options options, struct error *err);
/* Waits for the handlers that are running. Accepts NULL. */
void http_stop(struct http_server *server);

const char *http_path(const struct http_request *request);
/* The value of the parameter's `index`th occurrence in the query string or form, or NULL. */
const char *http_parameter(const struct http_request *request, const char *name, size_t index);
/* Empty if the body was a form. */
const struct buffer *http_body(const struct http_request *request);
/* The user at the other end of a Unix socket; -1 for any other connection. */
uid_t http_peer_user(const struct http_request *request);

/* Whatever a header cannot carry is replaced by a printable escape. */
void http_add_header(struct http_reply *reply, const char *name, const char *value);
