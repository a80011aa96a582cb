#include "common/web/http.h"

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/web/crowd.h"
#include "common/web/https.h"
#include "common/web/usher.h"

#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

/* An idle connection holds a thread and its pool; clients simply connect again. */
enum { IDLE_SECONDS = 20 };
enum { MAX_PARAMETERS = 1000000 };
/* Any connection may have a body of this size, as it may a head. */
#define SMALL_BODY (256 * KIB)

struct http_server {
    struct MHD_Daemon *daemon;
    struct http_options options;
    struct usher usher;
    struct crowd crowd;
    struct https_identity *_Atomic identity; /* NULL until the certificate has been changed */
};

struct connection {
    void *place; /* in the crowd */
    void *state; /* the handler's */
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
    struct ration *payer;
    size_t received, paid;
    bool too_large, has_zero_byte, is_refused;
    struct error refusal;
};

static void add_parameter(struct http_request *request, const char *name, const char *value)
{
    if (request->parameters.count == MAX_PARAMETERS)
        request->is_refused =
            error_set(&request->refusal, "a request has at most %d parameters", MAX_PARAMETERS);
    else if (!ARRAY_PUSH(request->parameters, (struct parameter){name, value ? value : ""}) ||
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

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind, const char *name,
                                    size_t name_size, const char *value, size_t value_size)
{
    ((struct http_request *)context)->has_zero_byte |=
        strlen(name) != name_size || (value && strlen(value) != value_size);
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
    for (char *rest = (char *)buffer_text(&request->form), *value;
         !request->is_refused && (value = strsep(&rest, "&"));) {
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

    /* No reply is better than one that lacks a warning, or the news that the rows have ended. */
    enum MHD_Result result =
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
    for (size_t at = 0; result && at < reply->headers.size;) {
        const char *name = reply->headers.data + at, *value = name + strlen(name) + 1;

        result = MHD_add_response_header(response, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    if (result)
        result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(struct http_server *server, struct http_request *request)
{
    struct http_reply reply = {.status = MHD_HTTP_OK, .type = "text/plain; charset=UTF-8"};

    read_parameters(request);
    if (request->too_large) {
        reply.status = MHD_HTTP_CONTENT_TOO_LARGE;
        buffer_printf(&reply.body, "a request's body has at most %zu bytes\n",
                      server->options.max_body);
    } else if (!request->body.failed) {
        server->options.handler(server->options.context, request, &reply);
    }
    if (request->body.failed || reply.body.failed || reply.headers.failed) {
        reply.status = MHD_HTTP_SERVICE_UNAVAILABLE;
        reply.body.size = reply.headers.size = 0;
    }

    enum MHD_Result result = send_reply(request->connection, &reply);
    buffer_free(&reply.headers);
    return result;
}

static struct connection *own_part(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool announces_too_much(struct http_server *server, struct MHD_Connection *connection)
{
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);

    return length && strtoull(length, NULL, 10) > server->options.max_body;
}

static bool pay_for(struct http_server *server, struct http_request *request, size_t size)
{
    const struct http_options *options = &server->options;

    if (size <= SMALL_BODY)
        return true;
    if (!request->paid &&
        options->payer(options->context, request, &request->payer, &request->refusal) < 0)
        return false;
    if (request->payer &&
        ration_take(request->payer, GOOD_MESSAGES, size - request->paid, &request->refusal) < 0)
        return false;
    request->paid = size;
    return true;
}

static void drop_body(struct http_request *request)
{
    buffer_free(&request->body);
    if (request->payer)
        ration_add(request->payer, GOOD_MESSAGES, -(ptrdiff_t)request->paid);
    request->paid = 0;
}

/* A body that is refused is still read, since no reply can be sent in the middle of a request. */
static enum MHD_Result take_body(struct http_server *server, struct http_request *request,
                                 const char *data, size_t size)
{
    if ((request->received += size) > server->options.max_body)
        return MHD_NO;
    request->is_refused = request->is_refused || !pay_for(server, request, request->received);
    if (request->is_refused)
        drop_body(request);
    else
        buffer_append(&request->body, data, size);
    return MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *, const char *, const char *upload,
                                  size_t *upload_size, void **state)
{
    struct http_server *server = context;
    struct http_request *request = *state;

    if (!request) {
        if (!own_part(connection) || !(*state = request = malloc(sizeof *request)))
            return MHD_NO;
        *request = (struct http_request){.connection = connection, .path = path};
        request->too_large = announces_too_much(server, connection);
        return request->too_large ? answer(server, request) : MHD_YES;
    }
    if (!*upload_size)
        return answer(server, request);

    size_t size = *upload_size;
    *upload_size = 0;
    return take_body(server, request, upload, size);
}

static void on_completed(void *, struct MHD_Connection *, void **state,
                         enum MHD_RequestTerminationCode)
{
    struct http_request *request = *state;

    if (!request)
        return;
    drop_body(request);
    buffer_free(&request->form);
    free(request->parameters.items);
    free(request->values.items);
    free(request);
    *state = NULL;
}

static struct connection *admit(struct http_server *server, struct MHD_Connection *connection)
{
    void *place = crowd_join(&server->crowd, socket_of(connection));
    struct connection *own = place ? calloc(1, sizeof *own) : NULL;

    if (!own) {
        crowd_leave(&server->crowd, place);
        shutdown(socket_of(connection), SHUT_RDWR);
        return NULL;
    }
    own->place = place;
    if (server->options.certificate_pem)
        https_prepare(connection, server->identity, server->options.admits_tls10);
    return own;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode what)
{
    struct http_server *server = context;
    struct connection *own = *slot;

    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = admit(server, connection);
    } else if (own) {
        if (own->state)
            server->options.free_state(own->state);
        crowd_leave(&server->crowd, own->place);
        free(own);
    }
}

/* The pool holds the head, and a record for each parameter in it. */
static struct MHD_Daemon *start_daemon(struct http_server *server)
{
    const struct http_options *options = &server->options;
    bool tls = options->certificate_pem;
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, (intptr_t)(options->max_head * 3 / 2), NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        /* The crowd keeps count: libmicrohttpd 0.9.75 deadlocks at a limit of its own. */
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->certificate_pem},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->key_pem},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, HTTPS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };

    return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                                MHD_USE_NO_LISTEN_SOCKET | MHD_USE_ITC | (tls ? MHD_USE_TLS : 0),
                            0, NULL, NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED,
                            on_completed, NULL, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
                            MHD_OPTION_ARRAY, items, MHD_OPTION_END);
}

static void add_connection(void *server, int socket, const struct sockaddr *peer, socklen_t size)
{
    MHD_add_connection(((struct http_server *)server)->daemon, socket, peer, size);
}

struct http_server *http_start(int listener, struct http_options options, struct error *err)
{
    struct http_server *server = malloc(sizeof *server);

    if (!server) {
        close(listener);
        error_no_memory(err);
        return NULL;
    }
    *server = (struct http_server){.options = options,
                                   .usher = {listener, add_connection, .context = server},
                                   .crowd = {options.connections + options.connections / 8,
                                             options.connections + options.connections / 4,
                                             .lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!(server->daemon = start_daemon(server)))
        error_system(err, "cannot start the HTTP server");
    else if (usher_start(&server->usher, err) == 0)
        return server;
    http_stop(server);
    return NULL;
}

int http_change_certificate(struct http_server *server, const char *certificate_pem,
                            const char *key_pem, struct error *err)
{
    struct https_identity *identity =
        https_identity_create(certificate_pem, key_pem, server->identity, err);

    if (identity)
        server->identity = identity;
    return identity ? 0 : -1;
}

void http_stop(struct http_server *server)
{
    if (!server)
        return;
    usher_stop(&server->usher);
    MHD_stop_daemon(server->daemon);
    https_identity_free(server->identity);
    map_free(&server->crowd.counts);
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

int http_check(const struct http_request *request, struct error *err)
{
    if (request->is_refused) {
        *err = request->refusal;
        return -1;
    }
    return request->has_zero_byte ? error_set(err, "a parameter may not hold a zero byte") : 0;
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
    return socket_of(request->connection);
}

void **http_connection_state(const struct http_request *request)
{
    return &own_part(request->connection)->state;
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
