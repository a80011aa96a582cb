/* The TLS side of http.c. GnuTLS, which libmicrohttpd uses, only gathers a client's certificates:
 * it would reject proxies. */
#pragma once

#include "common/web/http.h"

#include <microhttpd.h>

#define HTTPS_PRIORITIES "NORMAL:+VERS-TLS1.0:+VERS-TLS1.1:%SERVER_PRECEDENCE"

/* A certificate and its key. It takes over `earlier`, which connections may still be using. */
struct https_identity *https_identity_create(const char *certificate_pem, const char *key_pem,
                                             struct https_identity *earlier, struct error *err);
void https_identity_free(struct https_identity *identity); /* accepts NULL */

/* Call before the handshake. A NULL identity is the one that the server started with. */
void https_prepare(struct MHD_Connection *connection, const struct https_identity *identity,
                   bool admits_tls10);
void https_visit_certificates(struct MHD_Connection *connection, http_certificate_visitor *visit,
                              void *context);
