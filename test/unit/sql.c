/* The SQL that a server accepts, and what it says of the rest. */
#include "test/support/client.h"
#include "test/support/dice.h"
#include "test/support/server.h"

#include <string.h>

#define H(sql) client_ask(sql, RGMAQueryType_H)

static RGMAPrimaryProducer *producer;

static void start(const char *create, const char *table)
{
    client_create_table(create);
    producer = client_producer(table, "");
}

static void finish(void)
{
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(it_accepts_more_than_rgma_6_did)
{
    start("CREATE TABLE \"my log\" (n INT NOT NULL, big BIGINT, x FLOAT, y DOUBLE, \"é t\" TEXT, c "
          "CHAR)",
          "my log");
    client_insert(producer, "insert into \"my log\" values (1, 9007199254740993, 1, -.5, 'naïve "
                            "漢', 'é'), (2, NULL, 1e3, 0.1, '', NULL);");
    assert_string_equal(H("SELECT * FROM \"my log\""),
                        "1,9007199254740993,1.0,-0.5,naïve 漢,é;2,NULL,1000.0,0.1,,NULL;");
    assert_string_equal(H("SELECT n, sum(x) OVER (ORDER BY n) FROM default.[my log] WHERE n IN "
                          "(SELECT max(n) FROM `my log`) LIMIT 1"),
                        "2,1000.0;");
    assert_string_equal(
        H("SELECT count(*) FROM (SELECT ** FROM \"my log\") WHERE RgmaLRT > RgmaTimestamp"), "2;");
    assert_null(
        RGMAConsumer_create("SELECT * FROM \"my log\"", RGMAQueryType_L, 0, 0, 0, NULL, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "has no key");
    finish();
}

TEST(it_still_accepts_what_only_rgma_6_did)
{
    start("CREATE TABLE Check (limit INTEGER PRIMARY KEY, when DATE, to TIME, current_date REAL)",
          "Check");
    client_insert(producer, "INSERT INTO default.Check (limit, when, to, current_date) VALUES (3, "
                            "'2010-01-02', '03:04:05.9', 2)");
    assert_string_equal(H("SELECT limit ** 2, when, c.to, 1 + 2 * current_date ** 3 FROM "
                          "default.Check c WHERE limit > 0 ORDER BY limit LIMIT 1"),
                        "9.0,2010-01-02,03:04:05,17.0;");
    finish();
}

TEST(a_timestamp_is_the_same_in_every_spelling)
{
    static const char *const spellings[] = {"2010-01-02 03:04:05.5", "2010-01-02T03:04:05.500Z",
                                            " 2010-01-02 03:04:05.5000009 "};
    char sql[200];

    start("CREATE TABLE t (at TIMESTAMP)", "t");
    client_insert(
        producer,
        "INSERT INTO t VALUES ('2010-01-02T03:04:05.5Z'), ('2010-01-02 03:04:05'), ('0001-01-01')");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        snprintf(sql, sizeof sql, "SELECT at FROM t WHERE at = '%s'", spellings[i]);
        assert_string_equal(H(sql), "2010-01-02 03:04:05.500000;");
        snprintf(sql, sizeof sql, "SELECT count(*), min(at) FROM t WHERE at < '%s' OR 0",
                 spellings[i]);
        assert_string_equal(H(sql), "2,0001-01-01 00:00:00;");
    }
    assert_string_equal(H("SELECT count(*) FROM t x JOIN t y ON x.at = y.at WHERE x.at >= "
                          "'2010-01-02' AND y.at LIKE '2010%'"),
                        "2;");
    finish();
}

TEST(numbers_are_read_as_strtod_reads_them)
{
    start("CREATE TABLE t (n BIGINT, x DOUBLE)", "t");
    for (int round = dice_start(300); round > 0; round--) {
        char number[60], sql[200];
        const RGMABatch *batch;

        snprintf(number, sizeof number, "%s%zu.%0*zu", dice_one_in(2) ? "-" : "",
                 dice_below((size_t)1 << dice_below(50)), (int)dice_below(9),
                 dice_below((size_t)1 << dice_below(30)));
        snprintf(sql, sizeof sql, "INSERT INTO t VALUES (%d, %s)", round, number);
        client_insert(producer, sql);
        snprintf(sql, sizeof sql, "SELECT x FROM t WHERE n = %d", round);

        RGMAConsumer *consumer = client_consumer(sql, RGMAQueryType_H);
        CALL(batch = RGMAConsumer_popBatch(consumer, 0, &thrown));
        CHECK(RGMABatch_value(batch, 0, 0).as.real == strtod(number, NULL));
        CALL(RGMAConsumer_close(consumer, &thrown));
    }
    finish();
}

TEST(a_bad_statement_says_what_and_where_and_those_before_it_stay)
{
    static const char *const faults[][2] = {
        {"INSERT INTO t VALUES (2, 'b'), (3, 'long')",
         "statement 2: column s holds at most 2 characters, and 'long' has 4 (at character 36)"},
        {"INSERT INTO t VALUES (2, 'b'), (-3, 'c')",
         "statement 2: a row does not meet the producer's predicate"},
        {"INSERT INTO t VALUES (2147483648, 'b')",
         "column n is of type INTEGER, and cannot hold 2147483648 (at character 23)"},
        {"INSERT INTO t VALUES (2)", "too few values for 2 columns (at character 24)"},
        {"INSERT INTO t (n, é) VALUES (2, 'b')", "no such column: é (at character 19)"},
        {"INSERT INTO t (s) VALUES ('b')", "column n must be given"},
        {"INSERT INTO t VALUES (2, 'b", "never closed (at character 26)"},
        {"INSERT INTO t VALUES (2, 'b'); INSERT INTO t VALUES (3, 'c')",
         "expected the end near \"INSERT\""},
        {"INSERT INTO u VALUES (2, 'b')", "no such table: default.u"},
    };

    client_create_table("CREATE TABLE t (n INTEGER NOT NULL, s VARCHAR(2))");
    producer = client_producer("t", "WHERE n > 0");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        RGMAPrimaryProducer_insertList(producer, 3,
                                       (char *[]){"INSERT INTO t VALUES (1, 'a')",
                                                  (char *)faults[i][0],
                                                  "INSERT INTO t VALUES (9, 'z')"},
                                       0, &thrown);
        assert_int_equal(MADE(thrown)->numSuccessfulOps, 1);
        expect_thrown(RGMAExceptionType_PERMANENT, faults[i][1]);
    }
    assert_string_equal(H("SELECT n, count(*) FROM t GROUP BY n"), "1,9;");
    assert_null(RGMAConsumer_create("SELECT **, \"m\" FROM default.t", RGMAQueryType_H, 0, 0, 0,
                                    NULL, &thrown));
    CHECK(thrown);
    assert_contains(thrown->message, "no such column: "); /* SQLite's next words vary */
    expect_thrown(RGMAExceptionType_PERMANENT, " (at character 12)");
    RGMASchema_createTable("default", "CREATE TABLE u (n BANANA)", 0, NULL, &thrown);
    expect_thrown(RGMAExceptionType_PERMANENT, "near \"BANANA\" (at character 19)");
    finish();
}

TEST(a_long_list_counts_across_frames_and_requests)
{
    enum { COUNT = 150000 };
    static char *statements[COUNT];

    start("CREATE TABLE t (n INTEGER)", "t");
    for (int i = 0; i < COUNT; i++)
        statements[i] =
            i == COUNT - 2 ? "INSERT INTO t VALUES ('x')" : "INSERT INTO default.t (n) VALUES (1)";
    RGMAPrimaryProducer_insertList(producer, COUNT, statements, 0, &thrown);
    assert_int_equal(MADE(thrown)->numSuccessfulOps, COUNT - 2);
    expect_thrown(RGMAExceptionType_PERMANENT, "statement 149999: column n");
    assert_string_equal(H("SELECT count(*) FROM t"), "149998;");
    finish();
}

TEST(typed_rows_are_checked_as_text_is)
{
    RGMAValue rows[][3] = {
        {RGMA_text(" 2010-01-02"), RGMA_text("2010-01-02T03:04:05Z"), RGMA_integer(2)},
        {RGMA_null(), RGMA_timestamp(1), RGMA_real(0.5)},
        {RGMA_text("2010-02-30"), RGMA_null(), RGMA_null()}};

    start("CREATE TABLE t (day DATE, at TIMESTAMP, x DOUBLE)", "t");
    RGMAPrimaryProducer_insertRows(producer, "t", 3, 3, rows[0], &thrown);
    assert_int_equal(MADE(thrown)->numSuccessfulOps, 2);
    expect_thrown(RGMAExceptionType_PERMANENT,
                  "row 3: column day is of type DATE, and cannot hold '2010-02-30'");
    assert_string_equal(H("SELECT * FROM t"),
                        "2010-01-02,2010-01-02 03:04:05,2.0;NULL,1970-01-01 00:00:00.000001,0.5;");
    finish();
}

TEST(a_timeout_ends_a_query_that_never_would)
{
    RGMAConsumer *consumer;

    CALL(consumer = RGMAConsumer_create(
             "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
             RGMAQueryType_H, 0, 1, 0, NULL, &thrown));
    assert_string_equal(client_take(consumer, 1), "");
    assert_contains(client_warning(), "aborted");
    CHECK(RGMAConsumer_hasAborted(consumer, &thrown));
    CALL(RGMAConsumer_close(consumer, &thrown));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(it_accepts_more_than_rgma_6_did),
        WITH_SERVER(it_still_accepts_what_only_rgma_6_did),
        WITH_SERVER(a_timestamp_is_the_same_in_every_spelling),
        WITH_SERVER(numbers_are_read_as_strtod_reads_them),
        WITH_SERVER(a_bad_statement_says_what_and_where_and_those_before_it_stay),
        WITH_SERVER(a_long_list_counts_across_frames_and_requests),
        WITH_SERVER(typed_rows_are_checked_as_text_is),
        WITH_SERVER(a_timeout_ends_a_query_that_never_would),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
