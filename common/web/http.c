#include "common/web/http.h"

#include "common/base/array.h"
#include "common/base/socket.h"
#include "common/base/text.h"

#include <microhttpd.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* An idle connection holds a thread and its pool; clients simply connect again. */
enum { IDLE_SECONDS = 60, MAX_CONNECTIONS = 4096, POOL_SLACK = 64 << 10 };

struct http_server {
    struct MHD_Daemon *daemon;
    struct http_options options;
};

struct parameter {
    const char *name, *value;
};

struct http_request {
    struct MHD_Connection *connection;
    const char *path;
    struct buffer body, form;
    ARRAY(struct parameter) parameters;
    bool too_large;
};

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    struct http_request *request = context;

    (void)kind;
    if (!ARRAY_PUSH(request->parameters, (struct parameter){name, value ? value : ""}))
        request->body.failed = true;
    return MHD_YES;
}

/* libmicrohttpd's own form reader hands over values in pieces, and refuses raw line ends. */
static void read_form(struct http_request *request)
{
    request->form = request->body;
    request->body = (struct buffer){.failed = !buffer_reserve(&request->form, 1)};
    if (request->body.failed)
        return;
    for (char *rest = (char *)buffer_text(&request->form), *value; (value = strsep(&rest, "&"));) {
        for (char *plus = value; (plus = strchr(plus, '+'));)
            *plus = ' ';

        char *name = strsep(&value, "=");
        MHD_http_unescape(name);
        if (value)
            MHD_http_unescape(value);
        add_parameter(request, MHD_POSTDATA_KIND, name, value);
    }
}

static void read_parameters(struct http_request *request)
{
    static const char form[] = MHD_HTTP_POST_ENCODING_FORM_URLENCODED;
    const char *type = MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND,
                                                   MHD_HTTP_HEADER_CONTENT_TYPE);

    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, request);
    if (type && !strncasecmp(type, form, sizeof form - 1))
        read_form(request);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct http_reply *reply)
{
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
        reply->body.size, reply->body.data, free);

    if (!response) {
        buffer_free(&reply->body);
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    for (size_t at = 0; at < reply->headers.size;) {
        const char *name = reply->headers.data + at, *value = name + strlen(name) + 1;

        MHD_add_response_header(response, name, value);
        at += strlen(name) + strlen(value) + 2;
    }

    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(struct http_server *server, struct http_request *request)
{
    struct http_reply reply = {.status = MHD_HTTP_OK, .type = "text/plain; charset=UTF-8"};

    read_parameters(request);
    if (request->too_large)
        reply.status = MHD_HTTP_CONTENT_TOO_LARGE;
    else if (!request->body.failed)
        server->options.handler(server->options.context, request, &reply);
    if (request->body.failed || reply.body.failed || reply.headers.failed) {
        reply.status = MHD_HTTP_SERVICE_UNAVAILABLE;
        reply.body.size = reply.headers.size = 0;
    }

    enum MHD_Result result = send_reply(request->connection, &reply);
    buffer_free(&reply.headers);
    return result;
}

static bool announces_too_much(struct http_server *server, struct MHD_Connection *connection)
{
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);

    return length && strtoull(length, NULL, 10) > server->options.max_body;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_size, void **state)
{
    struct http_server *server = context;
    struct http_request *request = *state;

    (void)method, (void)version;
    if (!request) {
        if (!(*state = request = malloc(sizeof *request)))
            return MHD_NO;
        *request = (struct http_request){.connection = connection, .path = path};
        request->too_large = announces_too_much(server, connection);
        return request->too_large ? answer(server, request) : MHD_YES;
    }
    if (!*upload_size)
        return answer(server, request);
    if (*upload_size > server->options.max_body - request->body.size)
        return MHD_NO; /* no reply can be sent in the middle of a request */
    buffer_append(&request->body, upload, *upload_size);
    *upload_size = 0;
    return MHD_YES;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    struct http_request *request = *state;

    (void)context, (void)connection, (void)why;
    if (!request)
        return;
    buffer_free(&request->body);
    buffer_free(&request->form);
    free(request->parameters.items);
    free(request);
    *state = NULL;
}

struct http_server *http_start(int listener, struct http_options options, struct error *err)
{
    struct http_server *server = malloc(sizeof *server);

    if (!server) {
        close(listener);
        error_no_memory(err);
        return NULL;
    }
    server->options = options;
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED,
        on_completed, NULL, MHD_OPTION_CONNECTION_MEMORY_LIMIT, options.max_head + POOL_SLACK,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
        MHD_OPTION_END);
    if (server->daemon)
        return server;
    error_system(err, "cannot start the HTTP server");
    free(server);
    return NULL;
}

void http_stop(struct http_server *server)
{
    if (server)
        MHD_stop_daemon(server->daemon);
    free(server);
}

const char *http_path(const struct http_request *request)
{
    return request->path;
}

const char *http_parameter(const struct http_request *request, const char *name, size_t index)
{
    for (size_t i = 0; i < request->parameters.count; i++)
        if (!strcmp(request->parameters.items[i].name, name) && !index--)
            return request->parameters.items[i].value;
    return NULL;
}

const struct buffer *http_body(const struct http_request *request)
{
    return &request->body;
}

uid_t http_peer_user(const struct http_request *request)
{
    int fd =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

    return socket_peer(fd).uid;
}

void http_add_header(struct http_reply *reply, const char *name, const char *value)
{
    buffer_append(&reply->headers, name, strlen(name) + 1);
    text_append_printable(&reply->headers, value);
    buffer_append_byte(&reply->headers, '\0');
}
