/* Decides whose a chain of certificates is. Any thread may call it. */
#pragma once

#include "common/base/caller.h"

#include <openssl/x509.h>
#include <pthread.h>

/* A verdict holds for this long, so that a new CRL soon takes effect. */
#define TRUST_PERIOD_SECONDS 5

/* Start with it zeroed but for the two folders, which it borrows. */
struct trust {
    const char *ca_folder;   /* of certificates and CRLs, named by their hashes */
    const char *voms_folder; /* of the VOMS servers to believe */
    pthread_mutex_t lock;
    X509_STORE *store;
    int64_t store_expiry;
    struct timespec folder_changed;
};

/* The chain starts with the peer's own certificate. A proxy is the same caller as the certificate
 * that it stems from. Only VOMS attributes that can be verified count. */
struct caller *trust_identify(struct trust *trust, STACK_OF(X509) *chain, struct error *err);
void trust_free(struct trust *trust);
