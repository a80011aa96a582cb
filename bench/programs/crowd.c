/* 100 threads, each a site with its own connection, 100 producers and 10 continuous consumers. Nine
 * of those follow another site, and the tenth all sites. Each must get each of its rows once. */
#include "bench/programs/workload.h"

#include <pthread.h>

enum { SITES = 100, PRODUCERS = 100, CONSUMERS = 10, ROUNDS = 5 };

static pthread_barrier_t barrier;

static RGMAConsumer *follow(int site, int index)
{
    RGMAConsumer *consumer;
    char sql[100] = "SELECT Job FROM Progress";

    if (index)
        snprintf(sql, sizeof sql, "SELECT Job FROM Progress WHERE Site = %d",
                 (site + index) % SITES);
    MUST(consumer = RGMAConsumer_create(sql, RGMAQueryType_C, 0, 0, 0, NULL, &exception));
    return consumer;
}

static RGMAPrimaryProducer *start_job(int site, int job)
{
    RGMAPrimaryProducer *producer;
    char predicate[100];

    snprintf(predicate, sizeof predicate, "WHERE Site = %d AND Job = %d", site, job);
    MUST(producer = RGMAPrimaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                               RGMASupportedQueries_CHL, &exception));
    MUST(RGMAPrimaryProducer_declareTable(producer, "Progress", predicate, 600, 600, &exception));
    return producer;
}

static void expect_round(RGMAConsumer *consumer, int rows)
{
    bool seen[SITES * PRODUCERS] = {0};

    while (rows > 0) {
        const RGMABatch *batch;

        MUST(batch = RGMAConsumer_popBatch(consumer, 60000, &exception));
        require(RGMABatch_numRows(batch) && !*RGMABatch_warning(batch), "no row is lost");
        for (int i = 0; i < RGMABatch_numRows(batch); i++, rows--) {
            int64_t job = RGMABatch_value(batch, i, 0).as.integer;

            require(!seen[job], "no row comes twice");
            seen[job] = true;
        }
    }
}

static void *run_site(void *number)
{
    RGMAPrimaryProducer *producers[PRODUCERS];
    RGMAConsumer *consumers[CONSUMERS];
    int site = *(int *)number;
    char sql[100];

    for (int i = 0; i < CONSUMERS; i++)
        consumers[i] = follow(site, i);
    for (int i = 0; i < PRODUCERS; i++)
        producers[i] = start_job(site, site * PRODUCERS + i);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < PRODUCERS; i++) {
            snprintf(sql, sizeof sql, "INSERT INTO Progress VALUES (%d, %d, %d)", site,
                     site * PRODUCERS + i, round);
            MUST(RGMAPrimaryProducer_insert(producers[i], sql, 0, &exception));
        }
        for (int i = 0; i < CONSUMERS; i++)
            expect_round(consumers[i], i ? PRODUCERS : SITES * PRODUCERS);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[SITES];
    int sites[SITES];

    MUST(RGMASchema_createTable("default",
                                "CREATE TABLE Progress (Site INT, Job INT PRIMARY KEY, Step INT)",
                                1, (char *[]){"::RW"}, &exception));
    pthread_barrier_init(&barrier, NULL, SITES);
    for (int i = 0; i < SITES; i++) {
        sites[i] = i;
        require(!pthread_create(&threads[i], NULL, run_site, &sites[i]), "starting a thread");
    }
    for (int i = 0; i < SITES; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
