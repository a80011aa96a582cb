#include "server/reply.h"

#include "common/base/clock.h"

#include <limits.h>
#include <strings.h>

static int create(struct call *call)
{
    const char *type = call_text(call, "type");
    bool history = call_boolean(call, "isHistory"), latest = call_boolean(call, "isLatest");

    if (call->failed)
        return -1;
    if (strcasecmp(type, "memory") != 0)
        return error_set(&call->err, "this server has only memory storage, not \"%s\"", type);

    int id = producer_create(call->services->producers, history, latest, &call->err);
    return id < 0 ? -1 : reply_number(call, id);
}

static int declare_table(struct call *call)
{
    int id = call_resource(call);
    struct declaration declaration;

    declaration.table = call_text(call, "tableName");
    declaration.predicate = call_optional_text(call, "predicate");
    declaration.history_retention = call_optional_number(call, "hrpSec", 0, INT_MAX, 0) * SECOND;
    declaration.latest_retention = call_number(call, "lrpSec", 1, INT_MAX) * SECOND;
    if (call->failed ||
        producer_declare(call->services->producers, id, declaration, &call->err) < 0)
        return -1;
    return reply_text(call, "OK");
}

static int insert_frames(struct call *call)
{
    const struct buffer *body = http_body(call->request);
    int id = call_resource(call);
    frame_list frames = {0};
    int status = call->failed ? -1 : frame_parse_all(body->data, body->size, &frames, &call->err);

    if (status == 0 && !frames.count)
        status = error_set(&call->err, "the body must be frames, of type " FRAMES_CONTENT_TYPE);
    if (status == 0)
        status = producer_insert(call->services->producers, id, &frames, &call->stored, &call->err);
    frame_list_free(&frames);
    return status < 0 ? -1 : reply_text(call, "OK");
}

static int end(struct call *call, bool at_once)
{
    int id = call_resource(call);

    if (call->failed)
        return -1;
    producer_close(call->services->producers, id, at_once);
    return reply_text(call, "OK");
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
    {"createPrimaryProducer", create}, {"declareTable", declare_table},
    {"insertFrames", insert_frames},   {"close", close_producer},
    {"destroy", destroy_producer},     {0},
};
