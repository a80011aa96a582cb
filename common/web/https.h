/* The TLS side of http.c. GnuTLS, which libmicrohttpd uses, only gathers a client's certificates:
 * it would reject proxies. */
#pragma once

#include "common/web/http.h"

#include <microhttpd.h>

#define HTTPS_PRIORITIES "NORMAL:+VERS-TLS1.0:+VERS-TLS1.1:%SERVER_PRECEDENCE"

/* Call before the handshake. */
void https_prepare(struct MHD_Connection *connection, bool admits_tls10);
void https_visit_certificates(struct MHD_Connection *connection, http_certificate_visitor *visit,
                              void *context);
