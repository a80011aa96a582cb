/* A TLS connection that a server opens, to a peer whose certificate it trusts. */
#pragma once

#include "common/tls/host.h"

struct tls_stream;

/* Whenever the stream has waited a moment, it asks whether to give up. */
typedef bool tls_stop_test(void *context);

/* `address` is in digits. Borrows `host`. */
struct tls_stream *tls_connect(struct tls_host *host, const char *address, int port,
                               tls_stop_test *must_stop, void *context, struct error *err);
void tls_close(struct tls_stream *stream); /* accepts NULL */

int tls_write(struct tls_stream *stream, const struct buffer *bytes, struct error *err);
/* Appends at least one byte. The end of the stream is a failure. */
int tls_read(struct tls_stream *stream, struct buffer *bytes, struct error *err);
