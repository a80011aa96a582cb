/* A server's own certificate, and whom it trusts. Any thread may use it once it is open. */
#pragma once

#include "common/base/buffer.h"
#include "common/tls/trust.h"

#include <openssl/ssl.h>

/* Start with it zeroed but for the folders of `trust`, and `admits_tls10`. */
struct tls_host {
    struct trust trust;
    bool admits_tls10;
    struct buffer certificate_pem, key_pem, subject;
    struct buffer public_pem; /* its own certificate alone: the first may have the key in it */
    char name[256];           /* the first in the certificate */
    char pin[64];             /* of its public key, as libcurl takes it */
    SSL_CTX *context;         /* for the connections that it opens */
    struct tls_host *_Atomic renewed; /* with the next certificate */
};

/* Free the host even after a failure. */
int tls_host_open(struct tls_host *host, const char *certificate_path, const char *key_path,
                  struct error *err);
/* The same with a new key, whose certificate it signs itself. Clients know it by its pin, and none
 * is trusted by a certificate. */
int tls_host_make(struct tls_host *host, const char *name, struct error *err);
/* Reads the files again, and returns a host for tls_host_renew() or tls_host_discard(). A server is
 * known by its subject and its name, so those must be the same. */
struct tls_host *tls_host_read_again(const struct tls_host *host, const char *certificate_path,
                                     const char *key_path, struct error *err);
void tls_host_renew(struct tls_host *host, struct tls_host *next);
void tls_host_discard(struct tls_host *next); /* accepts NULL */
/* Has the present certificate. Earlier ones stay until the host is freed. */
const struct tls_host *tls_host_now(const struct tls_host *host);
void tls_host_free(struct tls_host *host);

bool tls_host_is_named(const struct tls_host *host, const char *name);
/* NULL if it cannot be read. Free it with X509_free. */
X509 *tls_certificate_read(const char *pem);
bool tls_certificate_is_named(X509 *certificate, const char *name);
