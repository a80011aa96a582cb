#include "common/web/https.h"

#include "common/base/log.h"

#include <gnutls/gnutls.h>
#include <stdlib.h>
#include <string.h>

struct https_identity {
    gnutls_certificate_credentials_t credentials;
    struct https_identity *earlier;
};

static gnutls_datum_t datum_of(const char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

struct https_identity *https_identity_create(const char *certificate_pem, const char *key_pem,
                                             struct https_identity *earlier, struct error *err)
{
    struct https_identity *identity = calloc(1, sizeof *identity);
    gnutls_datum_t certificate = datum_of(certificate_pem), key = datum_of(key_pem);
    int status = identity ? gnutls_certificate_allocate_credentials(&identity->credentials)
                          : GNUTLS_E_MEMORY_ERROR;

    if (status >= 0)
        status = gnutls_certificate_set_x509_key_mem(identity->credentials, &certificate, &key,
                                                     GNUTLS_X509_FMT_PEM);
    if (status >= 0) {
        identity->earlier = earlier;
        return identity;
    }
    https_identity_free(identity);
    error_set(err, "cannot use the certificate: %s", gnutls_strerror(status));
    return NULL;
}

void https_identity_free(struct https_identity *identity)
{
    for (struct https_identity *earlier; identity; identity = earlier) {
        earlier = identity->earlier;
        if (identity->credentials)
            gnutls_certificate_free_credentials(identity->credentials);
        free(identity);
    }
}

static gnutls_session_t session_of(struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);

    return info ? info->tls_session : NULL;
}

/* Old versions get this far only so that the log can name the cause. */
static int refuse_old_versions(gnutls_session_t session)
{
    gnutls_protocol_t version = gnutls_protocol_get_version(session);

    if (version >= GNUTLS_TLS1_2)
        return 0;
    log_rarely("refused a client that speaks only %s, as R-GMA 6's C and C++ libraries do; "
               "--allow-tls10 admits them",
               gnutls_protocol_get_name(version));
    return GNUTLS_E_UNSUPPORTED_VERSION_PACKET;
}

void https_prepare(struct MHD_Connection *connection, const struct https_identity *identity,
                   bool admits_tls10)
{
    gnutls_session_t session = session_of(connection);

    if (identity)
        gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, identity->credentials);
    gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUEST);
    if (!admits_tls10)
        gnutls_handshake_set_post_client_hello_function(session, refuse_old_versions);
}

void https_visit_certificates(struct MHD_Connection *connection, http_certificate_visitor *visit,
                              void *context)
{
    gnutls_session_t session = session_of(connection);
    unsigned count = 0;
    const gnutls_datum_t *chain = session ? gnutls_certificate_get_peers(session, &count) : NULL;

    for (unsigned i = 0; chain && i < count; i++)
        visit(context, chain[i].data, chain[i].size);
}
