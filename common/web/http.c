#include "common/web/http.h"

#include "common/base/array.h"
#include "common/base/text.h"
#include "common/web/https.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

/* An idle connection holds a thread and its pool; clients simply connect again. */
enum { IDLE_SECONDS = 20, MAX_CONNECTIONS = 4096 };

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
    ARRAY(const char *) values; /* has room for all the parameters */
    bool too_large, has_zero_byte;
};

static void add_parameter(struct http_request *request, const char *name, const char *value)
{
    if (!ARRAY_PUSH(request->parameters, (struct parameter){name, value ? value : ""}) ||
        !ARRAY_RESERVE(request->values, request->parameters.count))
        request->body.failed = true;
}

/* False if it hides a zero byte, at which the text would be cut without a word. */
static bool unescape(char *text)
{
    for (char *plus = text; (plus = strchr(plus, '+'));)
        *plus = ' ';
    if (!strchr(text, '%'))
        return true;

    size_t size = MHD_http_unescape(text);
    return strlen(text) == size;
}

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind kind, const char *name,
                                    size_t name_size, const char *value, size_t value_size)
{
    ((struct http_request *)context)->has_zero_byte |=
        strlen(name) != name_size || (value && strlen(value) != value_size);
    (void)kind;
    add_parameter(context, name, value);
    return MHD_YES;
}

/* libmicrohttpd's own form reader hands over values in pieces, and refuses raw line ends. */
static void read_form(struct http_request *request)
{
    request->form = request->body;
    request->body = (struct buffer){.failed = !buffer_reserve(&request->form, 1)};
    if (request->body.failed)
        return;
    request->has_zero_byte |= strlen(buffer_text(&request->form)) != request->form.size;
    for (char *rest = (char *)buffer_text(&request->form), *value; (value = strsep(&rest, "&"));) {
        char *name = strsep(&value, "=");

        request->has_zero_byte |= !unescape(name) || (value && !unescape(value));
        add_parameter(request, name, value);
    }
}

static void read_parameters(struct http_request *request)
{
    static const char form[] = MHD_HTTP_POST_ENCODING_FORM_URLENCODED;
    const char *type = http_header(request, MHD_HTTP_HEADER_CONTENT_TYPE);

    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, add_argument, request);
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

static void **state_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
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
        if (!state_of(connection) || !(*state = request = malloc(sizeof *request)))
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
    free(request->values.items);
    free(request);
    *state = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode what)
{
    const struct http_options *options = &((struct http_server *)context)->options;
    void **state = *slot;

    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = calloc(1, sizeof *state);
        if (options->certificate_pem)
            https_prepare(connection, options->admits_tls10);
        return;
    }
    if (state && *state)
        options->free_state(*state);
    free(state);
}

/* The pool holds the head, and a record for each parameter in it. */
static struct MHD_Daemon *start_daemon(struct http_server *server, int listener)
{
    const struct http_options *options = &server->options;
    bool tls = options->certificate_pem;
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, (intptr_t)(options->max_head * 3 / 2), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->certificate_pem},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key_pem},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, HTTPS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };

    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                MHD_USE_ITC | (tls ? MHD_USE_TLS : 0),
                            0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                            on_completed, NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
                            MHD_OPTION_ARRAY, items, MHD_OPTION_END);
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
    server->daemon = start_daemon(server, listener);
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

const char *http_parameter(const struct http_request *request, const char *name)
{
    for (size_t i = 0; i < request->parameters.count; i++)
        if (!strcmp(request->parameters.items[i].name, name))
            return request->parameters.items[i].value;
    return NULL;
}

size_t http_parameters(struct http_request *request, const char *name, const char *const **values)
{
    size_t count = 0;

    for (size_t i = 0; i < request->parameters.count; i++)
        if (!strcmp(request->parameters.items[i].name, name))
            request->values.items[count++] = request->parameters.items[i].value;
    *values = request->values.items;
    return count;
}

void http_visit_parameters(const struct http_request *request, http_parameter_visitor *visit,
                           void *context)
{
    for (size_t i = 0; i < request->parameters.count; i++)
        visit(context, request->parameters.items[i].name, request->parameters.items[i].value);
}

bool http_has_zero_byte(const struct http_request *request)
{
    return request->has_zero_byte;
}

const char *http_header(const struct http_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const struct buffer *http_body(const struct http_request *request)
{
    return &request->body;
}

int http_socket(const struct http_request *request)
{
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

void **http_connection_state(const struct http_request *request)
{
    return state_of(request->connection);
}

void http_visit_certificates(const struct http_request *request, http_certificate_visitor *visit,
                             void *context)
{
    https_visit_certificates(request->connection, visit, context);
}

void http_add_header(struct http_reply *reply, const char *name, const char *value)
{
    buffer_append(&reply->headers, name, strlen(name) + 1);
    text_append_printable(&reply->headers, value);
    buffer_append_byte(&reply->headers, '\0');
}
