#include "server/reply.h"

#include "common/base/clock.h"

#include <limits.h>

enum { MAX_SELECTS = 64 };

static int create(struct call *call)
{
    const char *selects[MAX_SELECTS + 1] = {call_text(call, "select")};
    const char *type = call_text(call, "queryType");
    struct consumer_request request = {.selects = selects, .select_count = 1};

    request.interval = call_optional_number(call, "timeIntervalSec", -1, INT_MAX, -1) * SECOND;
    request.timeout = call_optional_number(call, "timeoutSec", 1, INT_MAX, 0) * SECOND;
    if (call->failed)
        return -1;
    if (http_parameter(call->request, "producerConnections", 0))
        return error_set(&call->err, "this server has no directed queries");
    while (strcmp(type, query_type_name(request.type)) != 0)
        if (++request.type == QUERY_TYPE_COUNT)
            return error_set(&call->err, "queryType must be continuous, history or latest");
    while ((selects[request.select_count] =
                http_parameter(call->request, "select", request.select_count)))
        if (++request.select_count > MAX_SELECTS)
            return error_set(&call->err, "a consumer has at most %d queries", MAX_SELECTS);

    int id = consumer_create(call->services->consumers, request, &call->err);
    return id < 0 ? -1 : reply_number(call, id);
}

static int pop_frames(struct call *call)
{
    int id = call_resource(call);
    int64_t cursor = call_number(call, "cursor", 0, INT64_MAX);
    int64_t wait = call_optional_number(call, "waitMs", 0, MAX_WAIT_MS, 0) * MILLISECOND;
    struct consumer_reply popped = {.frames = &call->reply->body};

    if (call->failed ||
        consumer_pop(call->services->consumers, id, cursor, wait, &popped, &call->err) < 0)
        return -1;
    call->reply->type = FRAMES_CONTENT_TYPE;
    if (popped.ended)
        http_add_header(call->reply, END_HEADER, "true");
    if (popped.warning.size)
        http_add_header(call->reply, WARNING_HEADER, buffer_text(&popped.warning));
    call->reply->headers.failed |= popped.warning.failed;
    buffer_free(&popped.warning);
    return 0;
}

static int abort_query(struct call *call)
{
    int id = call_resource(call);

    if (call->failed || consumer_abort(call->services->consumers, id, &call->err) < 0)
        return -1;
    return reply_text(call, "OK");
}

static int close_consumer(struct call *call)
{
    int id = call_resource(call);

    if (call->failed)
        return -1;
    consumer_close(call->services->consumers, id);
    return reply_text(call, "OK");
}

const struct operation consumer_operations[] = {
    {"createConsumer", create}, {"popFrames", pop_frames},   {"abort", abort_query},
    {"close", close_consumer},  {"destroy", close_consumer}, {0},
};
