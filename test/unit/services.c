/* The four services, through librgma and a real rgmad. */
#include "common/base/clock.h"
#include "test/support/client.h"
#include "test/support/server.h"

#include <pthread.h>
#include <signal.h>

#define LOAD_TABLE "CREATE TABLE Load (Host VARCHAR(8) PRIMARY KEY, Jobs INTEGER)"

static void insert_load(RGMAPrimaryProducer *producer, const char *host, int64_t jobs)
{
    RGMAPrimaryProducer_insertRows(producer, "default.Load", 1, 2,
                                   (RGMAValue[]){RGMA_text(host), RGMA_integer(jobs)}, &thrown);
}

TEST(history_and_latest_queries_span_all_producers)
{
    client_create_table(LOAD_TABLE);

    RGMAPrimaryProducer *one = client_producer("default.Load", ""),
                        *two = client_producer("Load", "");
    CALL(insert_load(one, "a", 1));
    CALL(insert_load(one, "b", 2));
    CALL(insert_load(two, "a", 30));
    CALL(RGMAPrimaryProducer_close(one, &thrown));
    assert_string_equal(client_ask("SELECT count(*), sum(Jobs) FROM Load", RGMAQueryType_H),
                        "3,33;");
    assert_string_equal(client_ask("SELECT * FROM Load", RGMAQueryType_L), "a,30;b,2;");
    assert_string_equal(client_ask("SELECT Host FROM Load WHERE Jobs < 5", RGMAQueryType_L), "b;");
    assert_string_equal(client_warning(), "");
    CALL(RGMAPrimaryProducer_destroy(two, &thrown));
    assert_string_equal(client_ask("SELECT * FROM Load", RGMAQueryType_L), "a,1;b,2;");
}

TEST(a_continuous_query_finds_producers_that_come_later)
{
    client_create_table(LOAD_TABLE);

    RGMAPrimaryProducer *early = client_producer("Load", "WHERE Host = 'a'");
    CALL(insert_load(early, "a", 5));

    RGMAConsumer *from_now =
        client_consumer("SELECT Host, Jobs FROM Load WHERE Jobs > 1", RGMAQueryType_C);
    RGMAConsumer *with_past =
        client_consumer("SELECT Jobs * 2 FROM Load", RGMAQueryTypeWithInterval_C);
    RGMAPrimaryProducer *late = client_producer("Load", "WHERE Host = 'b'");
    CALL(insert_load(late, "b", 1));
    CALL(insert_load(late, "b", 2));
    CALL(insert_load(early, "a", 3));
    assert_string_equal(client_take(from_now, 2), "a,3;b,2;");
    assert_string_equal(client_take(with_past, 4), "10;2;4;6;");
    CALL(RGMAConsumer_close(from_now, &thrown));
    CALL(RGMAConsumer_close(with_past, &thrown));
    CALL(RGMAPrimaryProducer_close(early, &thrown));
    CALL(RGMAPrimaryProducer_close(late, &thrown));
}

static void *insert_soon(void *producer)
{
    RGMAException *exception;

    clock_sleep(100 * MILLISECOND);
    RGMAPrimaryProducer_insertRows(producer, "Load", 1, 2,
                                   (RGMAValue[]){RGMA_text("a"), RGMA_null()}, &exception);
    return exception;
}

TEST(a_pop_waits_for_a_row)
{
    client_create_table(LOAD_TABLE);

    RGMAPrimaryProducer *producer = client_producer("Load", "");
    RGMAConsumer *consumer = client_consumer("SELECT * FROM Load", RGMAQueryType_C);
    const RGMABatch *batch;
    pthread_t thread;

    CALL(batch = RGMAConsumer_popBatch(consumer, 0, &thrown));
    assert_int_equal(RGMABatch_numRows(batch), 0);
    assert_string_equal(RGMABatch_columnName(batch, 1), "Jobs");
    CHECK(pthread_create(&thread, NULL, insert_soon, producer) == 0);
    assert_string_equal(client_take(consumer, 1), "a,NULL;");
    pthread_join(thread, (void **)&thrown);
    CALL(RGMAConsumer_abort(consumer, &thrown));
    CALL(batch = RGMAConsumer_popBatch(consumer, 20000, &thrown));
    CHECK(RGMABatch_isEndOfResults(batch));
    CALL(RGMAConsumer_close(consumer, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(rows_that_break_the_definition_or_the_predicate_are_refused)
{
    client_create_table(LOAD_TABLE);

    RGMAPrimaryProducer *producer = client_producer("Load", "WHERE Jobs >= 0");
    insert_load(producer, "much too long", 1);
    expect_thrown(RGMAExceptionType_PERMANENT, "Host");
    insert_load(producer, NULL, 1);
    expect_thrown(RGMAExceptionType_PERMANENT, "Host");
    insert_load(producer, "a", INT64_C(1) << 31);
    expect_thrown(RGMAExceptionType_PERMANENT, "Jobs");
    insert_load(producer, "a", -1);
    expect_thrown(RGMAExceptionType_PERMANENT, "Jobs >= 0");
    CALL(insert_load(producer, "fine", 1));
    assert_string_equal(client_ask("SELECT * FROM Load", RGMAQueryType_H), "fine,1;");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

static void insert_noise(RGMAPrimaryProducer *producer, int64_t first)
{
    static RGMAValue values[10000][2];

    for (int64_t i = 0; i < 10000; i++) {
        values[i][0] = RGMA_integer(first + i);
        values[i][1] = RGMA_integer((int64_t)((uint64_t)(first + i) * (uint64_t)(first + i) *
                                              UINT64_C(0x9e3779b97f4a7c15)));
    }
    RGMAPrimaryProducer_insertRows(producer, "Noise", 10000, 2, values[0], &thrown);
}

TEST(a_store_spills_to_disk_and_refuses_past_its_quota)
{
    int64_t stored = 0;
    char wanted[64];

    server_end(SIGTERM);
    server_run((const char *[]){"--memory", "1", "--quota", "3", NULL});
    client_create_table("CREATE TABLE Noise (N BIGINT, Noise BIGINT)");

    RGMAPrimaryProducer *producer = client_producer("Noise", "");
    for (insert_noise(producer, 0); !thrown && stored < 10000000; insert_noise(producer, stored))
        stored += 10000;
    expect_thrown(RGMAExceptionType_TEMPORARY, "quota");
    CHECK(stored > 300000);
    snprintf(wanted, sizeof wanted, "%lld,%lld;", (long long)stored,
             (long long)(stored * (stored - 1) / 2));
    assert_string_equal(client_ask("SELECT count(*), sum(N) FROM Noise", RGMAQueryType_H), wanted);
    CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
}

TEST(a_history_that_was_cut_short_says_so)
{
    server_end(SIGTERM);
    server_run((const char *[]){"--history", "1", NULL});
    client_create_table("CREATE TABLE Noise (N BIGINT, Noise BIGINT)");

    RGMAPrimaryProducer *producer = client_producer("Noise", "");
    for (int64_t first = 0; first < 400000; first += 10000)
        CALL(insert_noise(producer, first));
    assert_string_equal(client_ask("SELECT min(N) > 0, max(N) FROM Noise", RGMAQueryType_H),
                        "1,399999;");
    assert_contains(client_warning(), "incomplete");
    CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
}

TEST(a_producer_holds_its_rows_while_the_server_is_away)
{
    client_create_table(LOAD_TABLE);

    RGMAPrimaryProducer *producer = client_producer("Load", "");
    server_end(SIGKILL);
    insert_load(producer, "a", 1);
    expect_thrown(RGMAExceptionType_TEMPORARY, "cannot reach the server");
    server_run(NULL);
    client_create_table(LOAD_TABLE);
    CALL(insert_load(producer, "b", 2));
    assert_string_equal(client_ask("SELECT * FROM Load", RGMAQueryType_H), "a,1;b,2;");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(history_and_latest_queries_span_all_producers),
        WITH_SERVER(a_continuous_query_finds_producers_that_come_later),
        WITH_SERVER(a_pop_waits_for_a_row),
        WITH_SERVER(rows_that_break_the_definition_or_the_predicate_are_refused),
        WITH_SERVER(a_store_spills_to_disk_and_refuses_past_its_quota),
        WITH_SERVER(a_history_that_was_cut_short_says_so),
        WITH_SERVER(a_producer_holds_its_rows_while_the_server_is_away),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
