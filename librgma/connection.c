#include "librgma/connection.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/base/protocol.h"

#include <curl/curl.h>
#include <libxml/parser.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#define UNIX_SCHEME "unix:"

struct connection {
    CURL *curl;
    struct curl_slist *form_headers, *frame_headers;
    char *url;
    struct buffer target, parameters;
    struct reply reply;
};

static void start_libraries(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    xmlInitParser();
}

static size_t receive(const char *data, size_t size, size_t count, void *context)
{
    struct buffer *body = context;

    if (body->size > MAX_REQUEST_BODY)
        return 0;
    buffer_append(body, data, size * count);
    return body->failed ? 0 : size * count;
}

static bool set_up(struct connection *connection, const char *url)
{
    CURL *curl = connection->curl = curl_easy_init();

    connection->url = strdup(url);
    /* Without the empty Expect, a large body would wait for a go-ahead. */
    connection->form_headers = curl_slist_append(NULL, "Expect:");
    connection->frame_headers = curl_slist_append(NULL, "Expect:");
    if (!curl || !connection->url || !connection->form_headers || !connection->frame_headers ||
        !curl_slist_append(connection->frame_headers, "Content-Type: " FRAMES_CONTENT_TYPE))
        return false;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &connection->reply.body);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 128L << 10);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    connection_set_patience(connection, 300 * SECOND);
    return !curl_easy_setopt(curl, CURLOPT_PROXY, "") &&
           !curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, url + strlen(UNIX_SCHEME));
}

struct connection *connection_open(const char *url, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    url = url ? url : getenv("RGMA_URL");
    if (!url || !*url) {
        error_set(err, "no server is named: set RGMA_URL to unix:PATH");
        return NULL;
    }
    if (strncmp(url, UNIX_SCHEME, strlen(UNIX_SCHEME)) != 0) {
        error_set(err, "cannot use the server %s: its URL must be unix:PATH", url);
        return NULL;
    }
    pthread_once(&once, start_libraries);

    struct connection *connection = calloc(1, sizeof *connection);
    if (connection && set_up(connection, url))
        return connection;
    connection_close(connection);
    error_no_memory(err);
    return NULL;
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    curl_easy_cleanup(connection->curl);
    curl_slist_free_all(connection->form_headers);
    curl_slist_free_all(connection->frame_headers);
    free(connection->url);
    buffer_free(&connection->target);
    buffer_free(&connection->parameters);
    reply_free(&connection->reply);
    free(connection);
}

void connection_set_patience(struct connection *connection, int64_t patience)
{
    curl_easy_setopt(connection->curl, CURLOPT_TIMEOUT_MS, (long)(patience / MILLISECOND));
}

void connection_begin(struct connection *connection, const char *servlet, const char *operation)
{
    buffer_clear(&connection->target);
    buffer_clear(&connection->parameters);
    buffer_printf(&connection->target, "http://localhost/R-GMA/%s/%s", servlet, operation);
}

void connection_begin_on(struct connection *connection, const char *servlet, const char *operation,
                         int id)
{
    connection_begin(connection, servlet, operation);
    connection_add_number(connection, "connectionId", id);
}

void connection_add_text(struct connection *connection, const char *name, const char *value)
{
    char *escaped = curl_easy_escape(connection->curl, value, 0);

    if (escaped)
        buffer_printf(&connection->parameters, "%s=%s&", name, escaped);
    else
        connection->parameters.failed = true;
    curl_free(escaped);
}

void connection_add_number(struct connection *connection, const char *name, int64_t value)
{
    buffer_printf(&connection->parameters, "%s=%lld&", name, (long long)value);
}

static const char *header(struct connection *connection, const char *name)
{
    struct curl_header *found;

    return curl_easy_header(connection->curl, name, 0, CURLH_HEADER, -1, &found) ? NULL
                                                                                 : found->value;
}

static int read_reply(struct connection *connection, struct error *err)
{
    const char *type = header(connection, "Content-Type");

    if (!type || strcmp(type, FRAMES_CONTENT_TYPE) != 0)
        return reply_parse(&connection->reply, err);
    connection->reply.ended = header(connection, END_HEADER);
    connection->reply.warning = header(connection, WARNING_HEADER);
    return 0;
}

static int explain(struct connection *connection, CURLcode code, struct error *err)
{
    long cause = 0;

    curl_easy_getinfo(connection->curl, CURLINFO_OS_ERRNO, &cause);
    return error_temporary(err, "cannot reach the server %s: %s", connection->url,
                           code == CURLE_COULDNT_CONNECT && cause ? strerror((int)cause)
                                                                  : curl_easy_strerror(code));
}

int connection_send(struct connection *connection, const struct buffer *frames, struct error *err)
{
    CURL *curl = connection->curl;
    const char *parameters = buffer_text(&connection->parameters);

    reply_clear(&connection->reply);
    if (frames)
        buffer_printf(&connection->target, "?%s", parameters);
    if (curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&connection->target)) ||
        connection->target.failed || connection->parameters.failed || (frames && frames->failed))
        return error_no_memory(err);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER,
                     frames ? connection->frame_headers : connection->form_headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, frames ? frames->data : parameters);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE,
                     (curl_off_t)(frames ? frames->size : connection->parameters.size));

    CURLcode code = curl_easy_perform(curl);
    return code ? explain(connection, code, err) : read_reply(connection, err);
}

const struct reply *connection_reply(const struct connection *connection)
{
    return &connection->reply;
}

int connection_send_for_id(struct connection *connection, struct error *err)
{
    const struct reply *reply = &connection->reply;
    int64_t id;

    if (connection_send(connection, NULL, err) < 0)
        return -1;
    if (reply->cells.count != 1 || !reply->cells.items[0] ||
        !number_parse(reply->cells.items[0], 0, INT_MAX, &id))
        return error_set(err, "the server's reply is not a resource's id");
    return (int)id;
}
