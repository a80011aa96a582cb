/* Serves HTTP on a listening socket, with a thread for each connection. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/ration.h"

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

/* Called before a large body is read, to refuse it, or perhaps to name the ration that it goes on.
 */
typedef int http_payer(void *context, struct http_request *request, struct ration **ration,
                       struct error *err);

struct http_options {
    size_t max_head; /* the request line and the headers */
    size_t max_body;
    size_t connections; /* a few more are let in, to be told that they are too many */
    http_handler *handler;
    http_payer *payer;
    void *context;
    const char *certificate_pem, *key_pem; /* for HTTPS; borrowed */
    bool admits_tls10;
    void (*free_state)(void *state); /* of a connection that closes */
};

/* Takes over `listener`. */
struct http_server *http_start(int listener, struct http_options options, struct error *err);
/* For new connections; those that there are go on. */
int http_change_certificate(struct http_server *server, const char *certificate_pem,
                            const char *key_pem, struct error *err);
/* Waits for the handlers that are running. Accepts NULL. */
void http_stop(struct http_server *server);

const char *http_path(const struct http_request *request);
/* Its first value in the query string or form, or NULL. */
const char *http_parameter(const struct http_request *request, const char *name);
/* All its values, in order. They last until the next call of this function. */
size_t http_parameters(struct http_request *request, const char *name, const char *const **values);
typedef void http_parameter_visitor(void *context, const char *name, const char *value);
void http_visit_parameters(const struct http_request *request, http_parameter_visitor *visit,
                           void *context);
/* Fails if the request is not all there: its body was refused, or a parameter was cut short. */
int http_check(const struct http_request *request, struct error *err);
const char *http_header(const struct http_request *request, const char *name); /* or NULL */
/* Empty if the body was a form. */
const struct buffer *http_body(const struct http_request *request);
int http_socket(const struct http_request *request);
/* What the handler keeps from one request of a connection to the next; NULL at first. */
void **http_connection_state(const struct http_request *request);

/* Visits what the client presented, in DER form and its own first. Nothing has been verified, but
 * for its having the first one's key. */
typedef void http_certificate_visitor(void *context, const unsigned char *bytes, size_t size);
void http_visit_certificates(const struct http_request *request, http_certificate_visitor *visit,
                             void *context);

/* Whatever a header cannot carry is replaced by a printable escape. */
void http_add_header(struct http_reply *reply, const char *name, const char *value);
