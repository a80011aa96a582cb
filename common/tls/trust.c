#include "common/tls/trust.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/tls/revocation.h"
#include "common/tls/subject.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <sys/stat.h>
#include <voms/voms_apic.h>

#define OID_DRAFT_PROXY "1.3.6.1.4.1.3536.1.222"
#define OID_LIMITED_PROXY "1.3.6.1.4.1.3536.1.1.1.9"
#define OID_VOMS "1.3.6.1.4.1.8005.100.100.5"

static bool is_oid(const ASN1_OBJECT *object, const char *oid)
{
    char text[100];

    return OBJ_obj2txt(text, sizeof text, object, 1) > 0 && !strcmp(text, oid);
}

static X509_EXTENSION *find_extension(X509 *certificate, const char *oid)
{
    for (int i = 0; i < X509_get_ext_count(certificate); i++)
        if (is_oid(X509_EXTENSION_get_object(X509_get_ext(certificate, i)), oid))
            return X509_get_ext(certificate, i);
    return NULL;
}

static bool is_proxy(X509 *certificate)
{
    return X509_get_extension_flags(certificate) & EXFLAG_PROXY;
}

/* Proxies from before RFC 3820. OpenSSL then checks that their names stem from their issuers'. */
static bool is_older_proxy(X509 *certificate)
{
    const X509_NAME *subject = X509_get_subject_name(certificate);
    const X509_NAME_ENTRY *last = X509_NAME_get_entry(subject, X509_NAME_entry_count(subject) - 1);
    const char *name =
        last ? (const char *)ASN1_STRING_get0_data(X509_NAME_ENTRY_get_data(last)) : "";

    return !is_proxy(certificate) &&
           X509_NAME_entry_count(subject) ==
               X509_NAME_entry_count(X509_get_issuer_name(certificate)) + 1 &&
           (find_extension(certificate, OID_DRAFT_PROXY) || !strcmp(name, "proxy") ||
            !strcmp(name, "limited proxy"));
}

static bool has_only_known_extensions(X509 *certificate)
{
    for (int i = 0; i < X509_get_ext_count(certificate); i++) {
        X509_EXTENSION *extension = X509_get_ext(certificate, i);

        if (X509_EXTENSION_get_critical(extension) && !X509_supported_extension(extension) &&
            !is_oid(X509_EXTENSION_get_object(extension), OID_DRAFT_PROXY))
            return false;
    }
    return true;
}

static int judge(int good, X509_STORE_CTX *context)
{
    if (X509_STORE_CTX_get_error(context) == X509_V_ERR_UNHANDLED_CRITICAL_EXTENSION && !good)
        return has_only_known_extensions(X509_STORE_CTX_get_current_cert(context));
    return revocation_forgive_missing_list(good, context);
}

/* A store never reads a file twice, so it is replaced now and then, and when the folder changes. */
static X509_STORE *share_store(struct trust *trust)
{
    struct stat folder = {0};
    int64_t now = clock_monotonic();

    stat(trust->ca_folder, &folder);
    pthread_mutex_lock(&trust->lock);
    if (!trust->store || now >= trust->store_expiry ||
        memcmp(&folder.st_mtim, &trust->folder_changed, sizeof folder.st_mtim) != 0) {
        X509_STORE_free(trust->store);
        if ((trust->store = X509_STORE_new())) {
            X509_STORE_load_path(trust->store, trust->ca_folder);
            revocation_check(trust->store);
            X509_STORE_set_flags(trust->store, X509_V_FLAG_ALLOW_PROXY_CERTS);
            X509_STORE_set_verify_cb(trust->store, judge);
        }
        trust->store_expiry = now + 12 * TRUST_PERIOD_SECONDS * SECOND;
        trust->folder_changed = folder.st_mtim;
    }

    X509_STORE *store = trust->store && X509_STORE_up_ref(trust->store) ? trust->store : NULL;
    pthread_mutex_unlock(&trust->lock);
    return store;
}

/* Any other policy gives the proxy only some of its issuer's rights, or none. */
static bool inherits_identity(X509 *proxy)
{
    PROXY_CERT_INFO_EXTENSION *info = X509_get_ext_d2i(proxy, NID_proxyCertInfo, NULL, NULL);
    bool inherits = !info ||
                    OBJ_obj2nid(info->proxyPolicy->policyLanguage) == NID_id_ppl_inheritAll ||
                    is_oid(info->proxyPolicy->policyLanguage, OID_LIMITED_PROXY);

    PROXY_CERT_INFO_EXTENSION_free(info);
    return inherits;
}

static struct caller *caller_of(STACK_OF(X509) *verified, struct error *err)
{
    struct buffer subject = {0};
    struct caller *caller = NULL;
    int at = 0;

    for (; is_proxy(sk_X509_value(verified, at)); at++) {
        if (!inherits_identity(sk_X509_value(verified, at))) {
            error_set(err, "the proxy's policy does not pass on its issuer's identity");
            return NULL;
        }
    }
    subject_append(&subject, X509_get_subject_name(sk_X509_value(verified, at)));
    if (!*buffer_text(&subject))
        error_set(err, "the certificate has no subject");
    else
        caller = caller_create(subject.data, err);
    buffer_free(&subject);
    return caller;
}

/* libvomsapi keeps state of its own, and is not safe for threads. */
static int add_attributes(struct trust *trust, STACK_OF(X509) *verified, struct caller *caller,
                          struct error *err)
{
    char why[300] = "out of memory";
    int fault = 0, status = 0;

    pthread_mutex_lock(&trust->lock);
    struct vomsdata *voms = VOMS_Init((char *)trust->voms_folder, (char *)trust->ca_folder);

    if (voms && VOMS_Retrieve(sk_X509_value(verified, 0), verified, RECURSE_CHAIN, voms, &fault)) {
        for (struct voms **vo = voms->data; vo && *vo; vo++)
            for (char **fqan = (*vo)->fqan; status == 0 && fqan && *fqan; fqan++)
                status = caller_add_fqan(caller, *fqan, err);
    } else {
        if (voms)
            VOMS_ErrorMessage(voms, fault, why, sizeof why);
        log_rarely("ignoring the VOMS attributes of %s: %s", caller->subject, why);
    }
    if (voms)
        VOMS_Destroy(voms);
    pthread_mutex_unlock(&trust->lock);
    return status;
}

static struct caller *identify(struct trust *trust, X509_STORE_CTX *context, struct error *err)
{
    if (X509_verify_cert(context) != 1) {
        error_temporary(err, "the certificate is refused: %s",
                        X509_verify_cert_error_string(X509_STORE_CTX_get_error(context)));
        return NULL;
    }

    STACK_OF(X509) *verified = X509_STORE_CTX_get0_chain(context);
    struct caller *caller = caller_of(verified, err);
    bool has_attributes = false;
    for (int i = 0; i < sk_X509_num(verified); i++)
        has_attributes |= find_extension(sk_X509_value(verified, i), OID_VOMS) != NULL;
    if (!caller || !has_attributes || add_attributes(trust, verified, caller, err) == 0)
        return caller;
    caller_release(caller);
    return NULL;
}

struct caller *trust_identify(struct trust *trust, STACK_OF(X509) *chain, struct error *err)
{
    X509_STORE *store = share_store(trust);
    X509_STORE_CTX *context = X509_STORE_CTX_new();
    struct caller *caller = NULL;

    for (int i = 0; i < sk_X509_num(chain); i++)
        if (is_older_proxy(sk_X509_value(chain, i)))
            X509_set_proxy_flag(sk_X509_value(chain, i));
    if (store && context && X509_STORE_CTX_init(context, store, sk_X509_value(chain, 0), chain))
        caller = identify(trust, context, err);
    else
        error_no_memory(err);
    X509_STORE_CTX_free(context);
    X509_STORE_free(store);
    ERR_clear_error();
    return caller;
}

void trust_free(struct trust *trust)
{
    X509_STORE_free(trust->store);
}
