#include "common/tls/host.h"

#include "common/base/file.h"
#include "common/tls/subject.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <unistd.h>

/* A host's CN may be "service/name". */
static void find_name(struct tls_host *host, X509 *certificate)
{
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    char common[sizeof host->name] = "";

    X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, common,
                              sizeof common);
    snprintf(host->name, sizeof host->name, "%s",
             strchr(common, '/') ? strchr(common, '/') + 1 : common);
    for (int i = sk_GENERAL_NAME_num(names) - 1; i >= 0; i--)
        if (sk_GENERAL_NAME_value(names, i)->type == GEN_DNS)
            snprintf(host->name, sizeof host->name, "%s",
                     ASN1_STRING_get0_data(sk_GENERAL_NAME_value(names, i)->d.dNSName));
    GENERAL_NAMES_free(names);
}

static int describe(struct tls_host *host, struct error *err)
{
    X509 *certificate = SSL_CTX_get0_certificate(host->context);
    unsigned char *key = NULL;
    int size = i2d_PUBKEY(X509_get0_pubkey(certificate), &key);
    BIO *pem = BIO_new(BIO_s_mem());
    char *text;
    size_t pem_size =
        pem && PEM_write_bio_X509(pem, certificate) ? (size_t)BIO_get_mem_data(pem, &text) : 0;

    if (pem_size)
        buffer_append(&host->public_pem, text, pem_size);
    BIO_free(pem);
    if (size <= 0 || !*buffer_text(&host->public_pem))
        return error_no_memory(err);
    EVP_EncodeBlock((unsigned char *)stpcpy(host->pin, "sha256//"),
                    SHA256(key, (size_t)size, (unsigned char[SHA256_DIGEST_LENGTH]){0}),
                    SHA256_DIGEST_LENGTH);
    OPENSSL_free(key);
    find_name(host, certificate);
    subject_append(&host->subject, X509_get_subject_name(certificate));
    buffer_text(&host->subject);
    return buffer_check(&host->subject, err);
}

int tls_host_open(struct tls_host *host, const char *certificate_path, const char *key_path,
                  struct error *err)
{
    if (file_read_all(certificate_path, &host->certificate_pem, err) < 0 ||
        file_read_all(key_path, &host->key_pem, err) < 0)
        return -1;
    if (access(host->trust.ca_folder, X_OK) < 0)
        return error_system(err, "cannot read the CA folder %s", host->trust.ca_folder);
    if (!(host->context = SSL_CTX_new(TLS_client_method())))
        return error_no_memory(err);
    SSL_CTX_set_default_passwd_cb_userdata(host->context, ""); /* or it would ask at the terminal */
    if (host->admits_tls10) {
        SSL_CTX_set_min_proto_version(host->context, TLS1_VERSION);
        SSL_CTX_set_security_level(host->context, 0);
    }
    if (SSL_CTX_use_certificate_chain_file(host->context, certificate_path) != 1)
        return error_set(err, "%s is not a usable certificate in PEM form: %s", certificate_path,
                         ERR_reason_error_string(ERR_get_error()));
    if (SSL_CTX_use_PrivateKey_file(host->context, key_path, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(host->context) != 1)
        return error_set(err, "%s is not the key of %s, in PEM form and without a pass phrase",
                         key_path, certificate_path);
    return describe(host, err);
}

/* Its client checks the key alone, so its dates are those of no meaning that RFC 5280 gives. */
static bool sign_itself(X509 *certificate, EVP_PKEY *key, const char *name)
{
    X509_NAME *subject = X509_get_subject_name(certificate);

    return X509_set_version(certificate, X509_VERSION_3) &&
           ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), 0) &&
           ASN1_TIME_set_string(X509_getm_notAfter(certificate), "99991231235959Z") &&
           X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_UTF8, (const unsigned char *)name,
                                      (int)strnlen(name, ub_common_name), -1, 0) &&
           X509_set_issuer_name(certificate, subject) && X509_set_pubkey(certificate, key) &&
           X509_sign(certificate, key, EVP_sha256());
}

int tls_host_make(struct tls_host *host, const char *name, struct error *err)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    BIO *pem = BIO_new(BIO_s_mem());
    char *text;
    bool made = key && certificate && pem && sign_itself(certificate, key, name) &&
                PEM_write_bio_X509(pem, certificate) &&
                PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL) &&
                (host->context = SSL_CTX_new(TLS_client_method())) &&
                SSL_CTX_use_certificate(host->context, certificate);
    size_t size = made ? (size_t)BIO_get_mem_data(pem, &text) : 0;

    for (int i = 0; made && i < 2; i++) {
        struct buffer *copy = i ? &host->key_pem : &host->certificate_pem;

        buffer_append(copy, text, size);
        made = *buffer_text(copy) && !copy->failed;
    }
    BIO_free(pem);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return made ? describe(host, err) : error_set(err, "cannot make a certificate");
}

struct tls_host *tls_host_read_again(const struct tls_host *host, const char *certificate_path,
                                     const char *key_path, struct error *err)
{
    struct tls_host *next = malloc(sizeof *next);

    if (!next) {
        error_no_memory(err);
        return NULL;
    }
    *next = (struct tls_host){.trust.ca_folder = host->trust.ca_folder,
                              .admits_tls10 = host->admits_tls10};

    int status = tls_host_open(next, certificate_path, key_path, err);
    ERR_clear_error();
    if (status == 0 && !strcmp(next->subject.data, host->subject.data) &&
        tls_host_is_named(next, host->name))
        return next;
    if (status == 0)
        error_set(err, "%s has another subject or host name, and that takes a restart",
                  certificate_path);
    tls_host_discard(next);
    return NULL;
}

void tls_host_renew(struct tls_host *host, struct tls_host *next)
{
    ((struct tls_host *)tls_host_now(host))->renewed = next;
}

void tls_host_discard(struct tls_host *next)
{
    if (next)
        tls_host_free(next);
    free(next);
}

const struct tls_host *tls_host_now(const struct tls_host *host)
{
    while (host->renewed)
        host = host->renewed;
    return host;
}

void tls_host_free(struct tls_host *host)
{
    tls_host_discard(host->renewed);
    SSL_CTX_free(host->context);
    buffer_free(&host->certificate_pem);
    buffer_free(&host->key_pem);
    buffer_free(&host->public_pem);
    buffer_free(&host->subject);
    trust_free(&host->trust);
}

X509 *tls_certificate_read(const char *pem)
{
    BIO *text = BIO_new_mem_buf(pem, -1);
    X509 *certificate = text ? PEM_read_bio_X509(text, NULL, NULL, NULL) : NULL;

    BIO_free(text);
    return certificate;
}

bool tls_certificate_is_named(X509 *certificate, const char *name)
{
    struct tls_host host = {0};

    find_name(&host, certificate);
    return !strcasecmp(name, host.name) || X509_check_host(certificate, name, 0, 0, NULL) == 1 ||
           X509_check_ip_asc(certificate, name, 0) == 1;
}

bool tls_host_is_named(const struct tls_host *host, const char *name)
{
    return tls_certificate_is_named(SSL_CTX_get0_certificate(tls_host_now(host)->context), name);
}
