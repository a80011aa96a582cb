/* fan_out ROWS BATCH [NATS_URL]: prints the seconds until 100 consumers each have all of one
 * producer's rows. Each has a thread and a connection. The producer waits for the server after each
 * batch. */
#include "bench/programs/loading.h"

#include <nats/nats.h>
#include <pthread.h>

enum { CONSUMERS = 100 };

/* What goes through NATS, one to a message. */
struct message {
    int64_t id, time, bytes;
    double usage;
    int cpus;
    char host[20], state[9];
};

static long rows;

static void *consume_rgma(void *consumer)
{
    for (long count = 0; count < rows;) {
        const RGMABatch *batch;

        MUST(batch = RGMAConsumer_popBatch(consumer, 30000, &exception));
        for (int row = 0; row < RGMABatch_numRows(batch); row++)
            require(RGMABatch_value(batch, row, 0).as.integer == count++, "each row in turn");
    }
    return NULL;
}

static void *consume_nats(void *subscription)
{
    for (long count = 0; count < rows; count++) {
        natsMsg *message;
        int64_t id;

        require(natsSubscription_NextMsg(&message, subscription, 30000) == NATS_OK, "a message");
        memcpy(&id, natsMsg_GetData(message), sizeof id);
        require(id == count, "each row in turn");
        natsMsg_Destroy(message);
    }
    return NULL;
}

static natsConnection *connect_to_nats(const char *url)
{
    natsConnection *connection;

    require(natsConnection_ConnectTo(&connection, url) == NATS_OK, "connecting");
    return connection;
}

static void *subscribe(const char *url)
{
    natsConnection *connection = url ? connect_to_nats(url) : NULL;
    natsSubscription *subscription = NULL;
    RGMAConsumer *consumer = NULL;

    if (url)
        require(!natsConnection_SubscribeSync(&subscription, connection, "Sample") &&
                    !natsSubscription_SetPendingLimits(subscription, -1, -1) &&
                    !natsConnection_Flush(connection),
                "subscribing");
    else
        MUST(consumer = RGMAConsumer_create("SELECT * FROM Sample", RGMAQueryType_C, 0, 0, 0, NULL,
                                            &exception));
    return url ? (void *)subscription : consumer;
}

static void publish_nats(natsConnection *connection, int batch)
{
    for (long i = 0; i < rows; i++) {
        struct sample row = sample_at(i);
        struct message message = {row.id, row.time, row.bytes, row.usage, .cpus = row.cpus};

        memcpy(message.host, row.host, strlen(row.host));
        memcpy(message.state, row.state, strlen(row.state));
        require(!natsConnection_Publish(connection, "Sample", &message, sizeof message) &&
                    ((i + 1) % batch || !natsConnection_Flush(connection)),
                "publishing");
    }
}

int main(int argc, char **argv)
{
    require(argc > 2, "usage");
    rows = strtol(argv[1], NULL, 10);

    int batch = (int)strtol(argv[2], NULL, 10);
    const char *url = argv[3];
    RGMAPrimaryProducer *producer = url ? NULL : sample_producer();
    natsConnection *connection = url ? connect_to_nats(url) : NULL;
    pthread_t threads[CONSUMERS];
    void *consumers[CONSUMERS];

    for (int i = 0; i < CONSUMERS; i++)
        require(!pthread_create(&threads[i], NULL, url ? consume_nats : consume_rgma,
                                consumers[i] = subscribe(url)),
                "starting");

    int64_t start = clock_monotonic();
    if (url)
        publish_nats(connection, batch);
    else
        load_rgma(producer, rows, batch);
    for (int i = 0; i < CONSUMERS; i++)
        pthread_join(threads[i], NULL);
    printf("%g\n", seconds_since(start));
    for (int i = 0; !url && i < CONSUMERS; i++)
        MUST(RGMAConsumer_close(consumers[i], &exception));
    if (!url)
        sample_producer_end(producer, rows);
    return 0;
}
