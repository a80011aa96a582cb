#include "common/base/number.h"
#include "common/format/json.h"
#include "server/reply.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_SELECTS = 64, MAX_POP_ROWS = 1000 };
#define MAX_POP_SIZE (8 * MIB)

/* "ID URL", where the URL ends with a servlet's name. Ids start at random, so one of another
 * server's is as good as unknown here. */
static int read_endpoint(const char *text, struct endpoint *endpoint, struct error *err)
{
    const char *servlet = strrchr(text, '/');
    char *end;
    long id = strtol(text, &end, 10);

    if (end == text || *end != ' ' || id != (int)id)
        return error_set(
            err, "a producer is named by its id, a space and its URL, not by \"%.200s\"", text);
    *endpoint = (struct endpoint){(int)id, 0};
    while (endpoint->kind < PRODUCER_KIND_COUNT &&
           (!servlet || strcmp(servlet + 1, servlet_names[endpoint->kind]) != 0))
        endpoint->kind++;
    return 0;
}

static int start(struct call *call, struct consumer_request request)
{
    const char *const *texts;
    size_t count = http_parameters(call->request, "producerConnections", &texts);
    struct endpoint *endpoints = calloc(count + 1, sizeof *endpoints);
    int status = endpoints ? 0 : error_no_memory(&call->err);

    for (size_t i = 0; status == 0 && i < count; i++)
        status = read_endpoint(texts[i], &endpoints[i], &call->err);
    request.terms.endpoints = endpoints;
    request.terms.endpoint_count = count;
    request.select_count = http_parameters(call->request, "select", &request.selects);
    if (request.select_count > MAX_SELECTS)
        status = error_set(&call->err, "a consumer has at most %d queries", MAX_SELECTS);

    int id = status < 0 ? -1 : consumer_create(call->services->consumers, request, &call->err);
    free(endpoints);
    return id;
}

static struct consumer_request read_request(struct call *call)
{
    struct consumer_request request = {.terms.caller = call->caller};
    const char *types[QUERY_TYPE_COUNT];

    for (enum query_type type = 0; type < QUERY_TYPE_COUNT; type++)
        types[type] = query_type_name(type);
    snprintf(request.terms.vdb, sizeof request.terms.vdb, "%s",
             call_optional_text(call, "vdbName"));
    request.terms.type = call_choice(call, "queryType", types, QUERY_TYPE_COUNT);
    request.terms.interval =
        call_optional_number(call, "timeIntervalSec", -1, INT_MAX, -1) * SECOND;
    request.timeout = call_optional_number(call, "timeoutSec", 1, INT_MAX, 0) * SECOND;
    return request;
}

static int create(struct call *call)
{
    call_text(call, "select");

    struct consumer_request request = read_request(call);
    return call->failed ? -1 : reply_resource(call, start(call, request));
}

/* No rule applies to it, so it is only for the other servers of each table's VDB. */
static int create_for_peer(struct call *call)
{
    struct consumer_request request = read_request(call);
    const struct relation *relations[MAX_SELECTS] = {0};
    const char *predicates[MAX_SELECTS], *const *texts;
    size_t count = http_parameters(call->request, "predicate", &texts);
    int status = 0;

    request.terms.peer.cut_off = call_number(call, "cutOff", INT64_MIN, INT64_MAX);
    if (call->failed)
        return -1;
    if (!count || count > MAX_SELECTS)
        return error_set(&call->err, "give from 1 to %d tables, each with a predicate",
                         MAX_SELECTS);
    memcpy((void *)predicates, (const void *)texts, count * sizeof *texts);
    if (http_parameters(call->request, "tableName", &texts) != count)
        return error_set(&call->err, "each table needs a predicate");
    for (size_t i = 0; status == 0 && i < count; i++)
        if (!(relations[i] = schema_find_full(call->services->schema, texts[i], &call->err)))
            status = -1;
        else
            status = call_require_peer(call, relations[i]);
    request.terms.peer.asks = true;
    request.terms.peer.table_id = status == 0 ? relations[0]->definition->id : 0;
    request.terms.peer.predicate = request.terms.type == QUERY_CONTINUOUS ? "" : predicates[0];
    request.relations = relations;
    request.predicates = predicates;
    request.relation_count = count;
    status = reply_resource(call, status < 0 ? -1 : start(call, request));
    for (size_t i = 0; i < count; i++)
        relation_release(relations[i]);
    return status;
}

struct popping {
    struct tuples tuples;
    size_t rows_left, columns;
};

/* The width changes if a column is added under a SELECT *, and one reply has only one. */
static bool take_row(void *context, const struct batch *batch, size_t row)
{
    struct popping *popping = context;

    if (!popping->rows_left || popping->tuples.cells.size > MAX_POP_SIZE ||
        (popping->columns && popping->columns != batch->slots.count))
        return false;
    popping->rows_left--;
    popping->columns = batch->slots.count;
    for (size_t column = 0; column < popping->columns; column++)
        tuples_add_value(&popping->tuples, batch_value(batch, column, row));
    return true;
}

static int pop(struct call *call)
{
    struct claim claim = call_claim(call);
    int64_t wanted = call_number(call, "maxCount", 0, INT_MAX);
    struct popping popping = {.rows_left = (size_t)MIN(wanted, MAX_POP_ROWS)};
    struct consumer_reply popped = {0};
    int status = call->failed ? -1
                              : consumer_pop_rows(call->services->consumers, claim, 0, take_row,
                                                  &popping, &popped, &call->err);

    popping.tuples.more_to_come = !popped.ended;
    if (popped.warning.size)
        xml_append_text(&popping.tuples.attributes, "m", buffer_text(&popped.warning));
    buffer_free(&popped.warning);
    return reply_tuples(call, status, &popping.tuples, popping.columns);
}

static bool take_json_row(void *page, const struct batch *batch, size_t row)
{
    return json_page_add(page, batch, row);
}

static int pop_json(struct call *call)
{
    struct claim claim = call_claim(call);
    int64_t wait = call_optional_number(call, "waitMs", 0, MAX_WAIT_MS, 0) * MILLISECOND;
    struct json_page page = {&call->reply->body, 0};
    struct consumer_reply popped = {0};

    if (call->failed || consumer_pop_rows(call->services->consumers, claim, wait, take_json_row,
                                          &page, &popped, &call->err) < 0)
        return -1;
    call->reply->type = "application/jsonl";
    json_page_end(&page, popped.ended, buffer_text(&popped.warning));
    buffer_free(&popped.warning);
    return 0;
}

/* Returns 1 if they are the last, 0 if not, or -1. */
static int give_frames(struct call *call, struct claim claim, int64_t cursor, int64_t wait,
                       bool only_all)
{
    struct consumer_reply popped = {0};

    if (consumer_pop_frames(call->services->consumers, claim, cursor, wait, &call->reply->body,
                            &popped, &call->err) < 0)
        return -1;
    if (only_all && !popped.ended) {
        buffer_clear(&call->reply->body);
    } else {
        call->reply->type = FRAMES_CONTENT_TYPE;
        if (popped.ended)
            http_add_header(call->reply, END_HEADER, "true");
        if (popped.warning.size)
            http_add_header(call->reply, WARNING_HEADER, buffer_text(&popped.warning));
        call->reply->headers.failed |= popped.warning.failed;
    }
    buffer_free(&popped.warning);
    return popped.ended;
}

static int pop_frames(struct call *call)
{
    struct claim claim = call_claim(call);
    int64_t cursor = call_number(call, "cursor", 0, INT64_MAX / 2);
    int64_t wait = call_optional_number(call, "waitMs", 0, MAX_WAIT_MS, 0) * MILLISECOND;

    return call->failed ? -1 : give_frames(call, claim, cursor, wait, false);
}

/* A result that fits one reply needs no consumer afterwards. Any other waits in the consumer. */
static int query(struct call *call)
{
    call_text(call, "select");

    struct consumer_request request = read_request(call);
    struct claim claim = {call->caller, 0, call->failed ? -1 : start(call, request)};
    int status = claim.id < 0 ? -1 : give_frames(call, claim, 0, 0, true);

    if (status == 0)
        return reply_resource(call, claim.id);
    if (claim.id >= 0)
        consumer_close(call->services->consumers, claim, &(struct error){0});
    return status;
}

static void add_column(void *tuples, const char *name, const char *type)
{
    tuples_add_text(tuples, name);
    tuples_add_text(tuples, type);
}

static int get_columns(struct call *call)
{
    struct claim claim = call_claim(call);
    struct tuples tuples = {0};

    return call->failed ? -1
                        : reply_tuples(call,
                                       consumer_columns(call->services->consumers, claim,
                                                        add_column, &tuples, &call->err),
                                       &tuples, 2);
}

static int abort_query(struct call *call)
{
    struct claim claim = call_claim(call);

    return call->failed
               ? -1
               : reply_ok(call, consumer_abort(call->services->consumers, claim, &call->err));
}

static int has_aborted(struct call *call)
{
    struct claim claim = call_claim(call);

    return call->failed ? -1
                        : reply_boolean(call, consumer_has_aborted(call->services->consumers, claim,
                                                                   &call->err));
}

static int close_consumer(struct call *call)
{
    struct claim claim = call_claim(call);

    return call->failed
               ? -1
               : reply_ended(call, consumer_close(call->services->consumers, claim, &call->err));
}

const struct operation consumer_operations[] = {
    {"popFrames", pop_frames, AT(CONSUMER) | WAITS},
    {"popJson", pop_json, AT(CONSUMER) | WAITS},
    {"pop", pop, AT(CONSUMER)},
    {"createConsumer", create, AT(CONSUMER) | CREATES | READS_SHARED},
    {"query", query, AT(CONSUMER) | CREATES | READS_SHARED},
    {"createPeerConsumer", create_for_peer, AT(CONSUMER) | READS_SHARED},
    {"getColumns", get_columns, AT(CONSUMER)},
    {"abort", abort_query, AT(CONSUMER)},
    {"hasAborted", has_aborted, AT(CONSUMER)},
    {"close", close_consumer, AT(CONSUMER)},
    {"destroy", close_consumer, AT(CONSUMER)},
    {0},
};
