/* Header only, so that the client library can use it without the rest. */
#pragma once

#include <openssl/x509_vfy.h>

static inline int revocation_forgive_missing_list(int good, X509_STORE_CTX *context)
{
    if (!good && X509_STORE_CTX_get_error(context) == X509_V_ERR_UNABLE_TO_GET_CRL) {
        X509_STORE_CTX_set_error(context, X509_V_OK);
        return 1;
    }
    return good;
}

/* Checks each certificate against its issuer's CRL, where the CA folder has one. */
static inline void revocation_check(X509_STORE *store)
{
    X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
    X509_STORE_set_verify_cb(store, revocation_forgive_missing_list);
}
