#include "common/tls/stream.h"

#include "common/base/clock.h"

#include <netdb.h>
#include <openssl/err.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { MOMENT_MS = 50, READ_SIZE = 16384 };
#define CONNECT_PATIENCE (30 * SECOND)
#define READ_PATIENCE (300 * SECOND)

struct tls_stream {
    SSL *ssl;
    int fd;
    tls_stop_test *must_stop;
    void *context;
};

/* Waits until a call that returned `result` is worth making again. */
static int await(struct tls_stream *stream, int result, int64_t deadline, struct error *err)
{
    int need = SSL_get_error(stream->ssl, result);
    const char *reason = ERR_reason_error_string(ERR_get_error());

    if (need == SSL_ERROR_SYSCALL && errno)
        return error_temporary(err, "%s", strerror(errno));
    if (need != SSL_ERROR_WANT_READ && need != SSL_ERROR_WANT_WRITE)
        return error_temporary(err, "%s", reason ? reason : "it closed the connection early");
    do {
        if (stream->must_stop(stream->context))
            return error_temporary(err, "the query was aborted");
        if (clock_monotonic() >= deadline)
            return error_temporary(err, "it does not answer");
    } while (poll(&(struct pollfd){stream->fd, need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, 0},
                  1, MOMENT_MS) <= 0);
    return 0;
}

static int start_connecting(struct tls_stream *stream, const char *address, int port,
                            struct error *err)
{
    struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                              .ai_socktype = SOCK_STREAM},
                    *found;
    char service[16];

    snprintf(service, sizeof service, "%d", port);
    if (getaddrinfo(address, service, &wanted, &found))
        return error_set(err, "that is no address");
    stream->fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    bool started =
        stream->fd >= 0 &&
        (connect(stream->fd, found->ai_addr, found->ai_addrlen) == 0 || errno == EINPROGRESS);
    int status = started ? 0 : error_temporary(err, "%s", strerror(errno));
    freeaddrinfo(found);
    return status;
}

static int shake_hands(struct tls_stream *stream, struct tls_host *host, struct error *err)
{
    int64_t deadline = clock_monotonic() + CONNECT_PATIENCE;

    if (!(stream->ssl = SSL_new(tls_host_now(host)->context)) ||
        !SSL_set_fd(stream->ssl, stream->fd))
        return error_no_memory(err);
    for (int result; errno = 0, (result = SSL_connect(stream->ssl)) != 1;)
        if (await(stream, result, deadline, err) < 0)
            return -1;

    struct caller *peer = trust_identify(&host->trust, SSL_get_peer_cert_chain(stream->ssl), err);
    caller_release(peer);
    return peer ? 0 : -1;
}

struct tls_stream *tls_connect(struct tls_host *host, const char *address, int port,
                               tls_stop_test *must_stop, void *context, struct error *err)
{
    struct tls_stream *stream = malloc(sizeof *stream);

    if (!stream) {
        error_no_memory(err);
        return NULL;
    }
    *stream = (struct tls_stream){NULL, -1, must_stop, context};
    if (start_connecting(stream, address, port, err) == 0 && shake_hands(stream, host, err) == 0)
        return stream;
    tls_close(stream);
    return NULL;
}

void tls_close(struct tls_stream *stream)
{
    if (!stream)
        return;
    SSL_free(stream->ssl);
    if (stream->fd >= 0)
        close(stream->fd);
    free(stream);
}

int tls_write(struct tls_stream *stream, const struct buffer *bytes, struct error *err)
{
    int64_t deadline = clock_monotonic() + READ_PATIENCE;

    for (int result;
         errno = 0, (result = SSL_write(stream->ssl, bytes->data, (int)bytes->size)) <= 0;)
        if (await(stream, result, deadline, err) < 0)
            return -1;
    return 0;
}

int tls_read(struct tls_stream *stream, struct buffer *bytes, struct error *err)
{
    int64_t deadline = clock_monotonic() + READ_PATIENCE;
    char *room = buffer_reserve(bytes, READ_SIZE);
    int result;

    if (!room)
        return error_no_memory(err);
    if (stream->must_stop(stream->context))
        return error_temporary(err, "the query was aborted");
    while (errno = 0, (result = SSL_read(stream->ssl, room, READ_SIZE)) <= 0)
        if (await(stream, result, deadline, err) < 0)
            return -1;
    bytes->size += (size_t)result;
    return 0;
}
