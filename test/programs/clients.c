/* Clients that keep a server busy for as long as a test needs: until the file "stop" exists. */
#include "examples/rgma/must.h"
#include "test/programs/cases.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    BATCH = 10,
    COLUMNS = 3,
    TEXT_SIZE = 500,
    THREADS = 3,
    BATCHES = 20,
    BRIEF_SECONDS = 2,
    LONG_SECONDS = 3600
};

struct batch {
    RGMAValue rows[BATCH][COLUMNS];
    char texts[BATCH][TEXT_SIZE];
};

static bool must_stop(void)
{
    return access("stop", F_OK) == 0;
}

static void create_numbers(void)
{
    MUST(RGMASchema_createTable(
        "default",
        "CREATE TABLE Number (Series BIGINT, N INTEGER, Note TEXT, PRIMARY KEY (Series, N))", 1,
        (char *[]){"::RW"}, &exception));
}

static RGMAPrimaryProducer *open_producer(char *store, long series, int retention)
{
    RGMAPrimaryProducer *producer;
    char predicate[50];

    snprintf(predicate, sizeof predicate, "WHERE Series = %ld", series);
    MUST(producer =
             RGMAPrimaryProducer_create(store ? RGMAStorageType_DATABASE : RGMAStorageType_MEMORY,
                                        store, RGMASupportedQueries_CHL, &exception));
    MUST(RGMAPrimaryProducer_declareTable(producer, "Number", predicate, retention, retention,
                                          &exception));
    return producer;
}

static void insert_batch(RGMAPrimaryProducer *producer, long series, long first)
{
    unsigned seed = (unsigned)first;
    struct batch batch = {0};

    for (int row = 0; row < BATCH; row++) {
        for (int i = 0; i < TEXT_SIZE - 1; i++)
            batch.texts[row][i] = (char)('0' + rand_r(&seed) % 64);
        batch.rows[row][0] = RGMA_integer(series);
        batch.rows[row][1] = RGMA_integer(first + row);
        batch.rows[row][2] = RGMA_text(batch.texts[row]);
    }
    RGMAPrimaryProducer_insertRows(producer, "Number", BATCH, COLUMNS, *batch.rows, &exception);
}

/* Publishes 1, 2, 3 and so on. It prints the last that was acknowledged, and each exception. */
static void count_up(char *store)
{
    create_numbers();

    RGMAPrimaryProducer *producer = open_producer(store, 0, LONG_SECONDS);
    setlinebuf(stdout);
    for (long first = 1, is_last = false; !is_last; first += BATCH, usleep(2000)) {
        is_last = must_stop();
        for (insert_batch(producer, 0, first); exception; usleep(10000)) {
            puts(exception->message);
            REQUIRE(exception->type == RGMAExceptionType_TEMPORARY);
            RGMA_freeException(exception);
            RGMAPrimaryProducer_insertRows(producer, "Number", 0, COLUMNS, NULL, &exception);
        }
        printf("%ld\n", first + BATCH - 1);
    }
    MUST(RGMAPrimaryProducer_close(producer, &exception));
}

static void count_in_memory(void)
{
    count_up(NULL);
}

static void count_in_store(void)
{
    count_up("counted");
}

static RGMAConsumer *ask(const char *columns, long series, RGMAQueryType type)
{
    RGMAConsumer *consumer;
    char sql[200];

    snprintf(sql, sizeof sql, "SELECT %s FROM Number WHERE Series = %ld", columns, series);
    MUST(consumer = RGMAConsumer_create(sql, type, 0, 0, 0, NULL, &exception));
    return consumer;
}

/* Reads so many rows, and closes the consumer. */
static void take(RGMAConsumer *consumer, int rows)
{
    for (const RGMABatch *batch; rows > 0; rows -= RGMABatch_numRows(batch)) {
        MUST(batch = RGMAConsumer_popBatch(consumer, 60000, &exception));
        REQUIRE(RGMABatch_numRows(batch) || *RGMABatch_warning(batch));
    }
    REQUIRE(rows == 0);
    MUST(RGMAConsumer_close(consumer, &exception));
}

/* Each kind of resource comes and goes. The rows are soon over. */
static void visit(char *store)
{
    static atomic_long visits;
    long series = getpid() * 10000000L + visits++;
    RGMAConsumer *stream = ask("N, Note", series, RGMAQueryType_C);
    RGMAPrimaryProducer *producer = open_producer(store, series, BRIEF_SECONDS);
    RGMASecondaryProducer *secondary;
    char text[100];

    MUST(secondary = RGMASecondaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                                  RGMASupportedQueries_CH, &exception));
    MUST(RGMASecondaryProducer_declareTable(secondary, "Number", "", BRIEF_SECONDS, &exception));
    for (int i = 0; i < BATCHES; i++, usleep(10000))
        MUST(insert_batch(producer, series, i * BATCH + 1));
    snprintf(text, sizeof text, "INSERT INTO Number VALUES (%ld, 0, 'by text')", series);
    MUST(RGMAPrimaryProducer_insert(producer, text, 0, &exception));
    take(stream, BATCHES * BATCH + 1);
    take(ask("count(*), avg(N)", series, RGMAQueryType_H), 1);
    take(ask("max(length(Note))", series, RGMAQueryType_L), 1);
    MUST(RGMASecondaryProducer_close(secondary, &exception));
    MUST(RGMAPrimaryProducer_close(producer, &exception));
}

static void *keep_visiting(void *store)
{
    for (; !must_stop(); usleep(300000))
        visit(store);
    return NULL;
}

/* A few small rows that stay, among the many that do not. */
static void write_diary(void)
{
    RGMAPrimaryProducer *diary = open_producer(NULL, 2, LONG_SECONDS);

    for (; !must_stop(); sleep(1))
        MUST(RGMAPrimaryProducer_insert(diary, "INSERT INTO Number VALUES (2, 0, '')", 0,
                                        &exception));
    MUST(RGMAPrimaryProducer_close(diary, &exception));
}

/* Its own producer and consumer stay throughout, and only the library's thread keeps them alive. */
static void come_and_go(void)
{
    pthread_t threads[THREADS];

    create_numbers();

    RGMAPrimaryProducer *quiet = open_producer(NULL, 1, BRIEF_SECONDS);
    RGMAConsumer *patient = ask("N", 1, RGMAQueryType_C);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, keep_visiting, i ? NULL : "visited") == 0);
    write_diary();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MUST(insert_batch(quiet, 1, 1));
    take(patient, BATCH);
    MUST(RGMAPrimaryProducer_close(quiet, &exception));
}

/* For a test to kill. */
static void pass_by(void)
{
    create_numbers();
    keep_visiting(NULL);
}

int main(int argc, char **argv)
{
    run_case(
        (struct named_case[]){
            CASE(count_in_memory), CASE(count_in_store), CASE(come_and_go), CASE(pass_by), {0}},
        argc, argv);
    return 0;
}
