#include "librgma/connection.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/base/protocol.h"
#include "common/tls/revocation.h"
#include "librgma/forks.h"

#include <curl/curl.h>
#include <openssl/ssl.h>
#include <poll.h>

/* A connection is not used for longer, so that a renewed proxy is soon presented. */
enum { MAX_IDLE = 128, LIFETIME_SECONDS = 300, IDLE_SECONDS = 15 };

struct connection {
    const struct site *site;
    unsigned forks;
    CURL *curl;
    struct curl_slist *form_headers, *frame_headers;
    struct buffer url;
    char why[CURL_ERROR_SIZE];
    int socket_failure; /* an errno */
    int sends_left;
};

static struct connection *idle[MAX_IDLE];
static size_t idle_count;

static void start_libraries(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static size_t receive(const char *data, size_t size, size_t count, void *context)
{
    struct buffer *body = context;

    if (body->size > MAX_REQUEST_BODY)
        return 0;
    buffer_append(body, data, size * count);
    return body->failed ? 0 : size * count;
}

/* libcurl's own would be inherited by every program that its host starts. */
static curl_socket_t open_socket(void *context, curlsocktype, struct curl_sockaddr *address)
{
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);

    ((struct connection *)context)->socket_failure = fd < 0 ? errno : 0;
    return fd;
}

/* When a connection that it has used before breaks with no reply, libcurl sends the request again.
 */
static int allow_sending(void *context, char *, char *, int, int)
{
    return ((struct connection *)context)->sends_left-- ? CURL_PREREQFUNC_OK
                                                        : CURL_PREREQFUNC_ABORT;
}

/* Unlike frames, the server would not know these for copies. */
static bool is_text_insert(struct post post)
{
    return !post.of_frames && strstr(post.path, "/insert");
}

static bool has_hung_up(CURL *curl)
{
    struct pollfd idle_socket = {CURL_SOCKET_BAD, POLLRDHUP, 0};

    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &idle_socket.fd);
    return poll(&idle_socket, 1, 0) > 0;
}

static CURLcode check_revocation(CURL *, void *context, void *)
{
    revocation_check(SSL_CTX_get_cert_store(context));
    return CURLE_OK;
}

/* The pass phrase is always set, or OpenSSL would ask for one at the terminal. */
static bool use_tls(CURL *curl, const struct site *site)
{
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_MAXLIFETIME_CONN, (long)LIFETIME_SECONDS);
    if (*site->pin)
        return !curl_easy_setopt(curl, CURLOPT_PINNEDPUBLICKEY, site->pin) &&
               !curl_easy_setopt(curl, CURLOPT_CAINFO, NULL) &&
               !curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L) &&
               !curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    return !curl_easy_setopt(curl, CURLOPT_SSL_CTX_FUNCTION, check_revocation) &&
           !curl_easy_setopt(curl, CURLOPT_KEYPASSWD, site->password) &&
           (!*site->ca_folder || (!curl_easy_setopt(curl, CURLOPT_CAINFO, NULL) &&
                                  !curl_easy_setopt(curl, CURLOPT_CAPATH, site->ca_folder))) &&
           (!*site->certificate || (!curl_easy_setopt(curl, CURLOPT_SSLCERT, site->certificate) &&
                                    !curl_easy_setopt(curl, CURLOPT_SSLKEY, site->key)));
}

/* Without the empty Expect, a large body would wait for a go-ahead. */
static struct curl_slist *make_headers(const struct site *site, const char *content_type)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    char authorization[200];

    snprintf(authorization, sizeof authorization, "Authorization: Bearer %s", site->token);
    if (headers && curl_slist_append(headers, "Accept:") &&
        curl_slist_append(headers, content_type) &&
        (!*site->token || curl_slist_append(headers, authorization)))
        return headers;
    curl_slist_free_all(headers);
    return NULL;
}

static bool is_local(const struct site *site)
{
    return !strncmp(site->url, UNIX_SCHEME, strlen(UNIX_SCHEME));
}

static bool set_up(struct connection *connection, const struct site *site)
{
    CURL *curl = curl_easy_init();

    *connection =
        (struct connection){site,
                            fork_count(),
                            curl,
                            make_headers(site, "Content-Type: application/x-www-form-urlencoded"),
                            make_headers(site, "Content-Type: " FRAMES_CONTENT_TYPE),
                            .url = {0}};
    if (!curl || !connection->form_headers || !connection->frame_headers)
        return false;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, connection);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, allow_sending);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, connection);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 128L << 10);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, connection->why);
    curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN,
                     (long)IDLE_SECONDS); /* before the server closes it */
    return !curl_easy_setopt(curl, CURLOPT_PROXY, "") &&
           (is_local(site)
                ? !curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, site->url + strlen(UNIX_SCHEME))
                : use_tls(curl, site));
}

static void discard(struct connection *connection)
{
    curl_easy_cleanup(connection->curl);
    curl_slist_free_all(connection->form_headers);
    curl_slist_free_all(connection->frame_headers);
    buffer_free(&connection->url);
    free(connection);
}

/* A parent's connection stays where it is: even closing it would say goodbye to the server. */
static struct connection *take_idle(const struct site *site)
{
    struct connection *connection = NULL;

    shared_lock();
    for (size_t i = idle_count; !connection && i--;) {
        if (idle[i]->site == site && idle[i]->forks == fork_count()) {
            connection = idle[i];
            idle[i] = idle[--idle_count];
        }
    }
    shared_unlock();
    return connection;
}

static struct connection *take(const struct site *site)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct connection *connection = take_idle(site);

    if (connection)
        return connection;
    pthread_once(&once, start_libraries);
    if (!(connection = malloc(sizeof *connection)) || set_up(connection, site))
        return connection;
    discard(connection);
    return NULL;
}

static void give_back(struct connection *connection)
{
    shared_lock();
    bool kept = idle_count < MAX_IDLE;

    if (kept)
        idle[idle_count++] = connection;
    shared_unlock();
    if (!kept)
        discard(connection);
}

static const char *header(struct connection *connection, const char *name)
{
    struct curl_header *found;

    return curl_easy_header(connection->curl, name, 0, CURLH_HEADER, -1, &found) ? ""
                                                                                 : found->value;
}

static int explain(struct connection *connection, CURLcode code, struct error *err)
{
    long cause = 0, status = 0;

    curl_easy_getinfo(connection->curl, CURLINFO_OS_ERRNO, &cause);
    curl_easy_getinfo(connection->curl, CURLINFO_RESPONSE_CODE, &status);
    cause = connection->socket_failure ? connection->socket_failure : cause;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return error_temporary(err, "the server %s hung up without a reply", connection->site->url);
    if (status == 413)
        return error_set(err, "the request is larger than the server's limit of %zu MB",
                         MAX_REQUEST_BODY >> 20);
    return error_temporary(err, "cannot reach the server %s: %s", connection->site->url,
                           code == CURLE_COULDNT_CONNECT && cause ? strerror((int)cause)
                           : *connection->why                     ? connection->why
                                                                  : curl_easy_strerror(code));
}

static int perform(struct connection *connection, struct post post, struct reply *reply,
                   struct error *err)
{
    CURL *curl = connection->curl;

    buffer_clear(&connection->url);
    buffer_printf(&connection->url, "%s/%s",
                  is_local(connection->site) ? "http://localhost/R-GMA" : connection->site->url,
                  post.path);
    if (curl_easy_setopt(curl, CURLOPT_URL, buffer_text(&connection->url)) ||
        connection->url.failed)
        return error_no_memory(err);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)howmany(post.patience, MILLISECOND));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply->body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER,
                     post.of_frames ? connection->frame_headers : connection->form_headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, post.body->size ? post.body->data : "");
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post.body->size);

    connection->sends_left = is_text_insert(post) && !has_hung_up(curl) ? 1 : INT_MAX;
    reply->asked = clock_monotonic();

    CURLcode code = curl_easy_perform(curl);
    reply->answered = clock_monotonic();
    if (code)
        return reply->body.failed ? error_no_memory(err) : explain(connection, code, err);
    if ((reply->has_frames = !strcmp(header(connection, "Content-Type"), FRAMES_CONTENT_TYPE))) {
        reply->ended = *header(connection, END_HEADER);
        buffer_append_text(&reply->warning, header(connection, WARNING_HEADER));
    }
    return 0;
}

int connection_post(const struct site *site, struct post post, struct reply *reply,
                    struct error *err)
{
    struct connection *connection = take(site);

    if (!connection)
        return error_no_memory(err);

    int status = perform(connection, post, reply, err);
    give_back(connection);
    return status;
}
