/* RGMAService, and the operations that several servlets share. */
#include "common/table/timestamp.h"
#include "server/grants.h"
#include "server/reply.h"
#include "server/tokens.h"

enum { DAY = 24 * 60 * 60, USUAL_TOKEN_LIFETIME = 7 * DAY, MAX_TOKEN_LIFETIME = 366 * DAY };

static int get_version(struct call *call)
{
    return reply_text(call, SERVICE_VERSION);
}

static int get_termination_interval(struct call *call)
{
    return reply_number(call, call->services->settings->termination_interval / SECOND);
}

static int get_subject(struct call *call)
{
    return reply_text(call, call->caller->subject);
}

/* The first never jumps. With the second it is about the wall clock's time. */
static int get_time(struct call *call)
{
    struct tuples tuples = {0};

    tuples_add_number(&tuples, clock_monotonic());
    tuples_add_number(&tuples, call->services->epoch);
    return reply_tuples(call, 0, &tuples, 2);
}

static int get_endpoint(struct call *call)
{
    struct tuples tuples = {0};

    if (!call->services->tls)
        return error_set(&call->err, "the server listens on no network");
    tuples_add_text(&tuples, call->services->url);
    tuples_add_number(&tuples, call->services->port);
    tuples_add_text(&tuples, tls_host_now(call->services->tls)->pin);
    return reply_tuples(call, 0, &tuples, 3);
}

static int show_sign_of_life(struct call *call)
{
    struct claim claim = call_claim(call);

    return call->failed ? -1
                        : reply_ok(call, resources_touch(call_resources(call), claim, &call->err));
}

static int add_store(void *tuples, const struct cell *row, struct error *)
{
    tuples_add_value(tuples, row[0].value);
    tuples_add_boolean(tuples, true);
    tuples_add_boolean(tuples, row[1].value.integer);
    return 0;
}

static int list_stores(struct call *call)
{
    struct tuples tuples = {0};

    return reply_tuples(call,
                        named_store_list(call->services->stores, call->caller->subject, add_store,
                                         &tuples, &call->err),
                        &tuples, 3);
}

static int drop_store(struct call *call)
{
    const char *name = call_text(call, "logicalName");

    return call->failed ? -1
                        : reply_ok(call, producers_drop_store(call->services->producers,
                                                              call->caller, name, &call->err));
}

static int create_token(struct call *call)
{
    int64_t lifetime =
        call_optional_number(call, "lifetimeSec", 1, MAX_TOKEN_LIFETIME, USUAL_TOKEN_LIFETIME);
    char secret[RANDOM_TOKEN_SIZE];
    struct tuples tuples = {0};
    int64_t id =
        call->failed
            ? -1
            : token_issue(call->services->database, call->caller, call_optional_text(call, "label"),
                          timestamp_now() + lifetime * TIMESTAMP_SECOND, secret, &call->err);

    if (id < 0)
        return -1;
    tuples_add_number(&tuples, id);
    tuples_add_text(&tuples, secret);
    return reply_tuples(call, 0, &tuples, 2);
}

static int add_token(void *tuples, const struct cell *row, struct error *)
{
    tuples_add_value(tuples, row[0].value);
    tuples_add_value(tuples, row[1].value);
    tuples_add_value(tuples, value_timestamp(row[2].value.integer));
    return 0;
}

static int list_tokens(struct call *call)
{
    struct tuples tuples = {0};

    return reply_tuples(
        call, token_list(call->services->database, call->caller, add_token, &tuples, &call->err),
        &tuples, 3);
}

static int revoke_token(struct call *call)
{
    int64_t id = call_number(call, "tokenId", 0, INT64_MAX);

    return call->failed ? -1
                        : reply_ok(call, token_revoke(call->services->database, call->caller, id,
                                                      &call->err));
}

static int change_grant(struct call *call, bool gives)
{
    const char *grantee = call_text(call, "subject"), *name = call_text(call, "name");

    return call->failed
               ? -1
               : reply_ok(call, (gives ? grant_give : grant_revoke)(call->services->database,
                                                                    call->caller, grantee, name,
                                                                    &call->err));
}

static int give_grant(struct call *call)
{
    return change_grant(call, true);
}

static int revoke_grant(struct call *call)
{
    return change_grant(call, false);
}

static int add_grant(void *tuples, const struct cell *row, struct error *)
{
    tuples_add_value(tuples, row[0].value);
    tuples_add_value(tuples, row[1].value);
    return 0;
}

static int list_grants(struct call *call)
{
    struct tuples tuples = {0};

    return reply_tuples(
        call, grant_list(call->services->database, call->caller, add_grant, &tuples, &call->err),
        &tuples, 2);
}

const struct operation service_operations[] = {
    {"getVersion", get_version, AT(SERVICE)},
    {"getTerminationInterval", get_termination_interval, AT(SERVICE)},
    {"getSubject", get_subject, AT(SERVICE)},
    {"getTime", get_time, AT(SERVICE)},
    {"getEndpoint", get_endpoint, AT(SERVICE)},
    {"getMetrics", metrics_serve, AT(SERVICE)},
    {"showSignOfLife", show_sign_of_life, AT_PRODUCERS | AT(CONSUMER)},
    {"listTupleStores", list_stores, AT(SERVICE) | AT_PRODUCERS},
    {"dropTupleStore", drop_store, AT(SERVICE) | AT_PRODUCERS},
    {"createToken", create_token, AT(SERVICE)},
    {"listTokens", list_tokens, AT(SERVICE)},
    {"revokeToken", revoke_token, AT(SERVICE)},
    {"grant", give_grant, AT(SERVICE)},
    {"listGrants", list_grants, AT(SERVICE)},
    {"revokeGrant", revoke_grant, AT(SERVICE)},
    {0},
};
