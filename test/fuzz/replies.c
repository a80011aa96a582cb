/* A server that says anything to librgma's calls, and a handler that says anything to a server. */
#include "common/base/protocol.h"
#include "common/base/socket.h"
#include "common/web/http.h"
#include "consumer/handler_reply.h"
#include "test/fuzz/target.h"

#include <pthread.h>
#include <rgma/rgma.h>

#define SOCKET "server.sock"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct input replies;
static RGMAException *thrown;

#define CALL(call) ((call), RGMA_freeException(thrown))

/* Each request gets the next part of the input. Ending always works, or a handle would stay. */
static void answer(void *, struct http_request *request, struct http_reply *reply)
{
    const char *path = http_path(request);
    struct input part = {0};

    pthread_mutex_lock(&lock);
    if (strstr(path, "/close") || strstr(path, "/destroy") || !input_next_part(&replies, &part)) {
        buffer_append_text(&reply->body, "<u/>");
    } else {
        input_reseal(part);
        buffer_append(&reply->body, part.bytes, part.size);
        reply->type = *part.bytes == *FRAME_MAGIC ? FRAMES_CONTENT_TYPE : "text/xml";
        if (!replies.bytes)
            http_add_header(reply, END_HEADER, "true");
    }
    pthread_mutex_unlock(&lock);
}

static void consume(RGMAConsumer *consumer)
{
    const RGMABatch *batch;

    RGMA_freeException(thrown);
    if (!consumer)
        return;
    CALL(RGMA_freeTupleSet(RGMAConsumer_pop(consumer, 2, &thrown)));
    CALL(batch = RGMAConsumer_popBatch(consumer, 0, &thrown));
    for (int column = 0; batch && column < RGMABatch_numColumns(batch); column++)
        if (RGMABatch_numRows(batch) && RGMABatch_columnName(batch, column))
            RGMABatch_value(batch, RGMABatch_numRows(batch) - 1, column);
    CALL(RGMA_freeTableDefinition(RGMAConsumer_getColumns(consumer, &thrown)));
    CALL(RGMAConsumer_hasAborted(consumer, &thrown));
    CALL(RGMAConsumer_close(consumer, &thrown));
}

static void produce(void)
{
    char *statements[] = {"INSERT INTO t (k) VALUES (1)", "INSERT INTO t (k) VALUES (2)"};
    RGMAValue row[] = {RGMA_integer(1), RGMA_text("a")};
    RGMAPrimaryProducer *producer;

    CALL(producer = RGMAPrimaryProducer_create(RGMAStorageType_MEMORY, NULL, RGMASupportedQueries_C,
                                               &thrown));
    if (!producer)
        return;
    CALL(RGMAPrimaryProducer_declareTable(producer, "t", "", 1, 1, &thrown));
    CALL(RGMAPrimaryProducer_insertRows(producer, "t", 1, 2, row, &thrown));
    CALL(RGMAPrimaryProducer_insertList(producer, 2, statements, 0, &thrown));
    CALL(RGMA_freeEndpoint(RGMAPrimaryProducer_getResourceEndpoint(producer, &thrown)));
    CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
}

static void look_up(void)
{
    CALL(RGMA_freeTableDefinition(RGMASchema_getTableDefinition("", "t", &thrown)));
    CALL(RGMA_freeIndexList(RGMASchema_getTableIndexes("", "t", &thrown)));
    CALL(RGMA_freeStringList(RGMASchema_getAllTables("", &thrown)));
    CALL(RGMA_freeProducerTableEntryList(RGMARegistry_getAllProducersForTable("", "t", &thrown)));
    CALL(RGMA_freeTupleStoreList(RGMA_listTupleStores(&thrown)));
    CALL(RGMA_getTerminationInterval(&thrown));
    CALL(free(RGMA_getVersion(&thrown)));
    CALL(RGMASchema_dropTable("", "t", &thrown));
}

static void read_handlers_reply(struct input input)
{
    struct scan scan = {.table = sample_table()};
    struct handler_chunk chunk;

    for (size_t column = 0; column < 6; column++)
        REQUIRE(scan_add_output(&scan, column, "", &failure) == 0);
    if (handler_reply_parse(input.bytes, input.size, &scan, &chunk, &failure) == 0)
        frame_release(chunk.rows);
    scan_free(&scan);
}

static void set_replies(struct input input)
{
    pthread_mutex_lock(&lock);
    replies = input;
    pthread_mutex_unlock(&lock);
}

/* The first part says who is answered. */
void fuzz_reply(struct input input)
{
    static struct http_server *server;
    struct http_options options = {
        .max_head = 1 << 14, .max_body = 1 << 20, .connections = 8, .handler = answer};
    struct input who;

    REQUIRE(server || (server = http_start(socket_listen(SOCKET, SOCK_STREAM), options, &failure)));
    setenv("RGMA_URL", "unix:" SOCKET, true);
    input_next_part(&input, &who);
    set_replies(input);
    if (*who.bytes == 'c')
        consume(RGMAConsumer_create("SELECT * FROM t", RGMAQueryType_H, 0, 0, 0, NULL, &thrown));
    else if (*who.bytes == 'q')
        consume(RGMAConsumer_query("SELECT * FROM t", RGMAQueryType_H, 0, 0, &thrown));
    else if (*who.bytes == 'p')
        produce();
    else if (*who.bytes == 'l')
        look_up();
    else if (input.bytes)
        read_handlers_reply(input);
    set_replies((struct input){0});
}
