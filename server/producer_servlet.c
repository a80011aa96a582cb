/* The three producer servlets. */
#include "server/hosts.h"
#include "server/reply.h"

#include <limits.h>

static int create_with_store(struct call *call)
{
    struct producer_info info = {.kind = (enum producer_kind)call->servlet, .owner = call->caller};
    bool on_disk = call_choice(call, "type", (const char *[]){"memory", "database"}, 2);
    const char *name = call_optional_text(call, "logicalName");

    info.history = call_boolean(call, "isHistory");
    info.latest = call_boolean(call, "isLatest");
    return call->failed
               ? -1
               : reply_resource(call, producer_create(call->services->producers, info,
                                                      on_disk && *name ? name : NULL, &call->err));
}

static int create_on_demand(struct call *call)
{
    struct producer_info info = {.kind = PRODUCER_ON_DEMAND, .owner = call->caller};
    const char *host = call_text(call, "hostName");

    info.handler.port = (int)call_number(call, "port", 1, UINT16_MAX);
    if (call->failed)
        return -1;
    if (!call->services->tls)
        return error_set(
            &call->err,
            "a handler is called over TLS, so the server needs --listen and a certificate");
    if (host_find_handler(host, call->caller, call->services->settings->any_handler_host,
                          info.handler.host, &call->err) < 0)
        return -1;
    return reply_resource(call, producer_create(call->services->producers, info, NULL, &call->err));
}

static int declare_table(struct call *call)
{
    struct claim claim = call_claim(call);
    struct declaration declaration = {call_text(call, "tableName"),
                                      call_optional_text(call, "predicate"), 0, 0};

    if (call->servlet != SERVLET_ON_DEMAND)
        declaration.history_retention =
            call_optional_number(call, "hrpSec", 0, INT_MAX, 0) * SECOND;
    if (call->servlet == SERVLET_PRIMARY)
        declaration.latest_retention = call_number(call, "lrpSec", 1, INT_MAX) * SECOND;
    if (call->failed ||
        producer_declare(call->services->producers, claim, declaration, &call->err) < 0)
        return -1;
    federation_offer(call->services->federation);
    return reply_ok(call, 0);
}

static int get_retention(struct call *call, bool latest)
{
    struct claim claim = call_claim(call);
    struct declaration declaration = {.table = call_text(call, "tableName")};

    if (call->failed ||
        producer_recall(call->services->producers, claim, &declaration, &call->err) < 0)
        return -1;
    return reply_number(
        call, (latest ? declaration.latest_retention : declaration.history_retention) / SECOND);
}

static int get_history_retention(struct call *call)
{
    return get_retention(call, false);
}

static int get_latest_retention(struct call *call)
{
    return get_retention(call, true);
}

static int insert(struct call *call)
{
    struct claim claim = call_claim(call);
    struct statements statements = {
        .latest_retention = call_optional_number(call, "lrpSec", 1, INT_MAX, 0) * SECOND,
        .vdb = call_optional_text(call, "vdbName"),
        .preceding = (size_t)call_optional_number(call, "preceding", 0, INT_MAX, 0)};

    call_text(call, "insert");
    statements.count = http_parameters(call->request, "insert", &statements.texts);
    return call->failed ? -1
                        : reply_ok(call, producer_insert(call->services->producers, claim,
                                                         statements, &call->stored, &call->err));
}

static int insert_frames(struct call *call)
{
    const struct buffer *body = http_body(call->request);
    struct claim claim = call_claim(call);
    frame_list frames = {0};
    int status = call->failed ? -1 : frame_parse_all(body->data, body->size, &frames, &call->err);

    if (status == 0 && !frames.count)
        status = error_set(&call->err, "the body must be frames, of type " FRAMES_CONTENT_TYPE);
    if (status == 0)
        status = producer_insert_frames(call->services->producers, claim, &frames, &call->stored,
                                        &call->err);
    frame_list_free(&frames);
    return reply_ok(call, status);
}

static int end(struct call *call, bool at_once)
{
    struct claim claim = call_claim(call);

    return call->failed ? -1
                        : reply_ended(call, producer_close(call->services->producers, claim,
                                                           at_once, &call->err));
}

static int close_producer(struct call *call)
{
    return end(call, false);
}

static int destroy_producer(struct call *call)
{
    return end(call, true);
}

const struct operation producer_operations[] = {
    {"insert", insert, AT(PRIMARY) | INSERTS},
    {"insertFrames", insert_frames, AT(PRIMARY) | INSERTS},
    {"createPrimaryProducer", create_with_store, AT(PRIMARY) | CREATES},
    {"createSecondaryProducer", create_with_store, AT(SECONDARY) | CREATES},
    {"createOnDemandProducer", create_on_demand, AT(ON_DEMAND) | CREATES},
    {"declareTable", declare_table, AT_PRODUCERS | READS_SHARED},
    {"getHistoryRetentionPeriod", get_history_retention, AT_PRODUCERS},
    {"getLatestRetentionPeriod", get_latest_retention, AT(PRIMARY)},
    {"close", close_producer, AT_PRODUCERS},
    {"destroy", destroy_producer, AT_PRODUCERS},
    {0},
};
