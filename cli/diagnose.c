#include "cli/diagnose.h"

#include "cli/output.h"
#include "common/base/array.h"

#include <openssl/pem.h>

static const struct {
    const char *symptom, *advice;
} remedies[] = {
    {"Connection refused", "start rgmad there, or correct the host and port"},
    {"No such file", "start rgmad, or correct the path"},
    {"resolve", "correct the host's name"},
    {"subject name", "name the server as its certificate does"},
    {"SSL certificate problem", "set X509_CERT_DIR to a folder of hashed certificates that has the "
                                "server's CA (openssl rehash DIR)"},
    {"private key", "give the key that belongs to the certificate, and its sslKeyPasswd"},
    {"client certificate", "set X509_USER_PROXY to a PEM file with your certificate and key"},
    {"token", "get a new one with \"create token\", and put it in RGMA_TOKEN_FILE"},
    {"certificate", "ask the server's owner whether its --ca-dir has your CA"},
    {"no such VDB", "name one that \"rgma -c 'show vdbs'\" lists"},
};

static bool has_expired(const char *path)
{
    FILE *file = *path ? fopen(path, "re") : NULL;
    X509 *certificate = file ? PEM_read_X509(file, NULL, NULL, "") : NULL;
    bool expired = certificate && X509_cmp_current_time(X509_get0_notAfter(certificate)) < 0;

    X509_free(certificate);
    if (file)
        fclose(file);
    return expired;
}

void diagnose_connection(const struct error *failure)
{
    const struct site *site = site_find(NULL, &(struct error){0});

    if (!site) /* the failure names the setting */
        return;
    if (has_expired(site->certificate)) {
        complain("To fix it: renew %s, which has expired.", site->certificate);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (strstr(failure->message, remedies[i].symptom)) {
            complain("To fix it: %s.", remedies[i].advice);
            return;
        }
    }
}
