#include "server/authentication.h"

#include "common/base/log.h"
#include "common/base/socket.h"
#include "server/grants.h"
#include "server/hosts.h"
#include "server/tokens.h"

#include <ctype.h>
#include <pwd.h>
#include <strings.h>

#define BEARER "Bearer "

/* What a connection's last request proved. */
struct proof {
    struct caller *caller;
    int64_t expiry;
};

static void forget(struct proof *proof)
{
    if (proof->caller)
        ration_add(proof->caller->ration, GOOD_CONNECTIONS, -1);
    caller_release(proof->caller);
}

void authentication_free(void *state)
{
    forget(state);
    free(state);
}

void append_unix_subject(struct buffer *out, uid_t user, const char *host)
{
    struct passwd entry, *found = NULL;
    char strings[4096];

    getpwuid_r(user, &entry, strings, sizeof strings, &found);
    if (found)
        buffer_printf(out, "unix:%s@%s", found->pw_name, host);
    else
        buffer_printf(out, "unix:%u@%s", user, host);
}

static struct caller *identify_user(const struct services *services, uid_t user, struct error *err)
{
    struct buffer subject = {0};

    append_unix_subject(&subject, user, services->host);

    const char *text = buffer_text(&subject);
    struct caller *caller = buffer_check(&subject, err) < 0 ? NULL : caller_create(text, err);
    buffer_free(&subject);
    return caller;
}

struct chain {
    STACK_OF(X509) *certificates;
    bool broken;
};

static void add_certificate(void *context, const unsigned char *bytes, size_t size)
{
    struct chain *chain = context;
    X509 *certificate = d2i_X509(NULL, &bytes, (long)size);

    if (!certificate || !chain->certificates ||
        sk_X509_push(chain->certificates, certificate) <= 0) {
        X509_free(certificate);
        chain->broken = true;
    }
}

static struct caller *identify_certificate(const struct services *services,
                                           struct http_request *request, struct error *err)
{
    struct chain chain = {sk_X509_new_null(), false};
    struct caller *caller = NULL;

    http_visit_certificates(request, add_certificate, &chain);
    if (chain.broken)
        error_set(err, "the client's certificates cannot be read");
    else if (services->settings->private_url)
        error_set(err, "this server needs a token");
    else if (sk_X509_num(chain.certificates) <= 0)
        error_set(err, "this server needs a client certificate, or a token");
    else if (!(caller = trust_identify(&services->tls->trust, chain.certificates, err)))
        log_rarely("refused a client: %s", err->message);
    sk_X509_pop_free(chain.certificates, X509_free);
    return caller;
}

static bool owns_server(const struct services *services, const struct caller *caller)
{
    return !strcmp(caller->subject, services->owner) ||
           (services->tls && !strcmp(caller->subject, services->tls->subject.data));
}

static int locate(const struct services *services, int fd, struct caller *caller, struct error *err)
{
    if (!caller->local)
        return host_of_peer(fd, caller, !services->settings->private_url, err);
    for (size_t i = 0; services->host[i] && i + 1 < sizeof caller->host; i++)
        caller->host[i] = (char)toupper((unsigned char)services->host[i]);
    return 0;
}

static struct caller *identify(const struct services *services, struct http_request *request,
                               const char *authorization, bool is_new, struct error *err)
{
    int fd = http_socket(request);
    uid_t user = socket_peer(fd).uid;
    struct caller *caller = NULL;

    if (is_new) /* its token or its grants may be from another server, a moment ago */
        federation_catch_up(services->federation);
    if (authorization && strncasecmp(authorization, BEARER, strlen(BEARER)) != 0)
        error_set(err, "the header Authorization must be \"" BEARER "TOKEN\"");
    else if (authorization)
        caller = token_identify(services->database, authorization + strlen(BEARER), err);
    else
        caller = user == (uid_t)-1 ? identify_certificate(services, request, err)
                                   : identify_user(services, user, err);
    if (!caller)
        return NULL;
    caller->local = user != (uid_t)-1;
    caller->owns_server = owns_server(services, caller);
    if (services->settings->only_owner && !caller->owns_server)
        error_set(err, "this server serves only the user who started it");
    else if (locate(services, fd, caller, err) == 0 &&
             grants_read(services->database, caller, err) == 0 &&
             (caller->ration =
                  ration_of(services->rations, caller->subject, caller->owns_server, err)) &&
             ration_take(caller->ration, GOOD_CONNECTIONS, 1, err) == 0)
        return caller;
    caller_release(caller);
    return NULL;
}

/* A token is looked up for every request, so that revoking it takes effect at once. */
struct caller *authenticate(const struct services *services, struct http_request *request,
                            struct error *err)
{
    const char *authorization = http_header(request, "Authorization");
    void **state = http_connection_state(request);
    struct proof *proof = *state ? *state : (*state = calloc(1, sizeof *proof));
    int64_t now = clock_monotonic();

    if (!proof) {
        error_no_memory(err);
        return NULL;
    }
    if (!proof->caller || authorization || proof->caller->by_token || now >= proof->expiry) {
        forget(proof);
        *proof = (struct proof){identify(services, request, authorization, !proof->expiry, err),
                                now + TRUST_PERIOD_SECONDS * SECOND};
    }
    return proof->caller;
}
