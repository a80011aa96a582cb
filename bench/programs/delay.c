/* delay ROWS [REDIS_SOCKET]: publishes a row each millisecond, to rgmad or to a Redis stream, and
 * prints for each the microseconds until a waiting consumer has it. */
#include "bench/programs/workload.h"

#include <hiredis/hiredis.h>
#include <pthread.h>

static long rows;
static int64_t *sent, *received;

static void *consume_rgma(void *consumer)
{
    for (long count = 0; count < rows;) {
        const RGMABatch *batch;

        MUST(batch = RGMAConsumer_popBatch(consumer, 10000, &exception));
        require(RGMABatch_numRows(batch), "a row comes");
        for (int i = 0; i < RGMABatch_numRows(batch); i++, count++)
            received[RGMABatch_value(batch, i, 0).as.integer] = clock_monotonic();
    }
    return NULL;
}

static void publish_rgma(void *producer, long id)
{
    char text[STATEMENT_SIZE];

    MUST(RGMAPrimaryProducer_insert(producer, sample_statement(id, text), 0, &exception));
}

static void *consume_redis(void *redis)
{
    for (long count = 0; count < rows;) {
        redisReply *reply = redisCommand(redis, "XREAD BLOCK 10000 STREAMS Sample 0-%ld", count);

        require(reply && reply->type == REDIS_REPLY_ARRAY, "a row comes");
        for (size_t i = 0; i < reply->element[0]->element[1]->elements; i++)
            received[count++] = clock_monotonic();
        freeReplyObject(reply);
    }
    return NULL;
}

static void publish_redis(void *redis, long id)
{
    struct sample row = sample_at(id);

    freeReplyObject(redisCommand(
        redis, "XADD Sample 0-%ld Id %ld Host %s TimeNs %ld State %s Bytes %ld Cpus %d Usage %.3f",
        id + 1, id, row.host, row.time, row.state, row.bytes, row.cpus, row.usage));
}

static void measure(void (*publish)(void *, long), void *producer, void *(*consume)(void *),
                    void *consumer)
{
    pthread_t thread;

    sent = calloc((size_t)rows, sizeof *sent);
    received = calloc((size_t)rows, sizeof *received);
    require(sent && received && !pthread_create(&thread, NULL, consume, consumer), "starting");
    for (long i = 0; i < rows; i++) {
        clock_sleep(MILLISECOND);
        sent[i] = clock_monotonic();
        publish(producer, i);
    }
    pthread_join(thread, NULL);
    for (long i = 0; i < rows; i++)
        printf("%g\n", (double)(received[i] - sent[i]) / 1000);
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage");
    rows = strtol(argv[1], NULL, 10);
    if (argc > 2) {
        redisContext *producer = redisConnectUnix(argv[2]);

        freeReplyObject(redisCommand(producer, "DEL Sample"));
        measure(publish_redis, producer, consume_redis, redisConnectUnix(argv[2]));
        return 0;
    }

    RGMAPrimaryProducer *producer = sample_producer();
    RGMAConsumer *consumer;
    MUST(consumer = RGMAConsumer_create("SELECT * FROM Sample", RGMAQueryType_C, 0, 0, 0, NULL,
                                        &exception));
    measure(publish_rgma, producer, consume_rgma, consumer);
    MUST(RGMAConsumer_close(consumer, &exception));
    sample_producer_end(producer, rows);
    return 0;
}
