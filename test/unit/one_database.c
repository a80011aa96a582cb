/* Rows spread over many producers and stores must answer as one database holding them all. */
#include "test/support/client.h"
#include "test/support/dice.h"
#include "test/support/random_sql.h"
#include "test/support/rows.h"
#include "test/support/server.h"

enum { PRODUCERS = 5, SECONDARIES = 3, ROWS = 200 };

static const char *const tables[] = {"a", "b"};
static RGMAPrimaryProducer *producers[PRODUCERS];
static RGMASecondaryProducer *secondaries[SECONDARIES];

/* The last producer has only the rows whose s is 'a', and the first secondary has every row. */
static void start_producers(void)
{
    static const char *const stores[] = {NULL, "", "one", "two", NULL};
    static const char *const predicates[] = {"", "WHERE s = 'ab'", "WHERE i > 1 OR r IS NULL"};

    client_create_table("CREATE TABLE a " RANDOM_COLUMNS);
    client_create_table("CREATE TABLE b " RANDOM_COLUMNS);
    for (size_t i = 0; i < PRODUCERS; i++) {
        const char *predicate = i == PRODUCERS - 1 ? "WHERE s = 'a'" : "";

        producers[i] = client_producer_in(stores[i], "a", predicate);
        CALL(RGMAPrimaryProducer_declareTable(producers[i], "b", predicate, 600, 600, &thrown));
    }
    for (size_t i = 0; i < SECONDARIES; i++) {
        secondaries[i] = client_secondary(i == 1 ? "archive" : NULL, "a", predicates[i]);
        CALL(RGMASecondaryProducer_declareTable(secondaries[i], "b", predicates[i], 600, &thrown));
    }
}

static void publish(sqlite3 *history, sqlite3 *latest)
{
    for (int rows = 0; rows < ROWS;) {
        const char *table = DICE_PICK(tables);
        struct value values[8][RANDOM_COLUMN_COUNT];
        char *statements[COUNT_OF(values)];
        int count = 1 + (int)dice_below(COUNT_OF(values));

        for (int i = 0; i < count; i++, rows++) {
            statements[i] =
                strdup(random_sql_row(history, table, (int64_t)dice_below(60), values[i]));
            CHECK(sqlite3_exec(latest, statements[i], NULL, NULL, NULL) == SQLITE_OK);
        }

        bool only_a = count == 1 && values[0][3].type && !strcmp(values[0][3].text, "a");
        RGMAPrimaryProducer *producer =
            producers[only_a ? PRODUCERS - 1 : dice_below(PRODUCERS - 1)];
        if (dice_one_in(2))
            CALL(RGMAPrimaryProducer_insertList(producer, count, statements, 0, &thrown));
        else
            CALL(RGMAPrimaryProducer_insertRows(producer, table, count, RANDOM_COLUMN_COUNT,
                                                (RGMAValue *)values, &thrown));
        while (count)
            free(statements[--count]);
    }
}

static void compare(sqlite3 *judge, RGMAQueryType type, int queries)
{
    while (queries--) {
        const char *sql = random_sql_query();
        const char *wanted = rows_from_sqlite(judge, sql, true), *found = client_ask(sql, type);

        if (strcmp(wanted, found) != 0 || *client_warning())
            STOP("%s\nwanted %.300s\nfound  %.300s\n%s", sql, wanted, found, client_warning());
    }
}

static void await_all_rows(RGMASecondaryProducer *secondary, sqlite3 *history)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char sql[40];
        RGMAResourceEndpoint *endpoint;
        RGMAConsumer *consumer;

        snprintf(sql, sizeof sql, "SELECT count(*) FROM %s", tables[i]);

        size_t count = strtoul(rows_from_sqlite(history, sql, false), NULL, 10);
        snprintf(sql, sizeof sql, "SELECT * FROM %s", tables[i]);
        CALL(endpoint = RGMASecondaryProducer_getResourceEndpoint(secondary, &thrown));
        CALL(consumer = RGMAConsumer_create(sql, RGMAQueryTypeWithInterval_C, 600, 0, 1, endpoint,
                                            &thrown));

        const char *wanted = rows_from_sqlite(history, sql, true);
        assert_string_equal(client_take(consumer, count), wanted);
        CALL(RGMAConsumer_close(consumer, &thrown));
        RGMA_freeResourceEndpoint(endpoint);
    }
}

TEST(random_queries_over_many_producers_get_the_answers_of_plain_sqlite)
{
    sqlite3 *history = random_sql_judge(false), *latest = random_sql_judge(true);
    int queries = dice_start(300);

    start_producers();
    publish(history, latest);
    compare(history, RGMAQueryType_H, queries);
    compare(latest, RGMAQueryType_L, queries);

    await_all_rows(secondaries[0], history);
    CALL(RGMAPrimaryProducer_destroy(producers[0], &thrown));
    CALL(RGMAPrimaryProducer_destroy(producers[2], &thrown));
    producers[0] = client_producer_in("one", "a", "");
    producers[2] = NULL;
    compare(history, RGMAQueryType_H, queries);
    compare(latest, RGMAQueryType_L, queries);

    for (size_t i = 0; i < PRODUCERS; i++)
        CALL(RGMAPrimaryProducer_close(producers[i], &thrown));
    for (size_t i = 0; i < SECONDARIES; i++)
        CALL(RGMASecondaryProducer_close(secondaries[i], &thrown));
    sqlite3_close(history);
    sqlite3_close(latest);
}

/* Enough frames for a store to skip them by the dozen. */
TEST(conditions_find_their_rows_among_many_small_frames)
{
    sqlite3 *judge = random_sql_judge(false);
    int queries = dice_start(300);
    struct value values[RANDOM_COLUMN_COUNT];

    client_create_table("CREATE TABLE a " RANDOM_COLUMNS);
    client_create_table("CREATE TABLE b " RANDOM_COLUMNS);

    RGMAPrimaryProducer *producer = client_producer_in(NULL, "a", "");
    CALL(RGMAPrimaryProducer_declareTable(producer, "b", "", 600, 600, &thrown));
    for (int id = -150; id < 150; id++)
        CALL(RGMAPrimaryProducer_insert(producer, random_sql_row(judge, "a", id, values), 0,
                                        &thrown));
    compare(judge, RGMAQueryType_H, queries);
    assert_string_equal(
        client_ask("SELECT count(*) FROM a WHERE id BETWEEN -56 AND -55", RGMAQueryType_H), "2;");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
    sqlite3_close(judge);
}

TEST(the_last_row_of_a_call_is_the_latest_even_beside_a_copy_of_an_earlier_one)
{
    client_create_table("CREATE TABLE a " RANDOM_COLUMNS);

    RGMAPrimaryProducer *producer = client_producer_in(NULL, "a", "");
    RGMASecondaryProducer *secondary = client_secondary(NULL, "a", "WHERE i > 1");
    RGMAResourceEndpoint *endpoint;
    RGMAConsumer *consumer;

    CALL(RGMAPrimaryProducer_insert(producer, "INSERT INTO a (id, i) VALUES (1, 2), (1, 0)", 0,
                                    &thrown));
    CALL(endpoint = RGMASecondaryProducer_getResourceEndpoint(secondary, &thrown));
    CALL(consumer = RGMAConsumer_create("SELECT i FROM a", RGMAQueryTypeWithInterval_C, 600, 0, 1,
                                        endpoint, &thrown));
    assert_string_equal(client_take(consumer, 1), "2;");
    assert_string_equal(client_ask("SELECT i FROM a", RGMAQueryType_L), "0;");
    CALL(RGMAConsumer_close(consumer, &thrown));
    RGMA_freeResourceEndpoint(endpoint);
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(a_query_in_one_call_gives_a_small_result_or_a_large_one)
{
    static const char *const queries[] = {
        "SELECT 1 AS n",
        "WITH c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 400000) SELECT n, hex(randomblob(4)) FROM c"};

    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        RGMAConsumer *consumer;
        RGMATableDefinition *columns;
        const RGMABatch *batch;
        int64_t rows = 0;

        CALL(consumer = RGMAConsumer_query(queries[i], RGMAQueryType_H, 0, 0, &thrown));
        CALL(columns = RGMAConsumer_getColumns(consumer, &thrown));
        assert_string_equal(columns->column[0].name, "n");
        RGMA_freeTableDefinition(columns);
        do {
            CALL(batch = RGMAConsumer_popBatch(consumer, 10000, &thrown));
            assert_string_equal(RGMABatch_warning(batch), "");
            for (int row = 0; row < RGMABatch_numRows(batch); row++)
                assert_int_equal(RGMABatch_value(batch, row, 0).as.integer, ++rows);
        } while (!RGMABatch_isEndOfResults(batch));
        assert_int_equal(rows, i ? 400000 : 1);
        CALL(RGMAConsumer_close(consumer, &thrown));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(random_queries_over_many_producers_get_the_answers_of_plain_sqlite),
        WITH_SERVER(conditions_find_their_rows_among_many_small_frames),
        WITH_SERVER(the_last_row_of_a_call_is_the_latest_even_beside_a_copy_of_an_earlier_one),
        WITH_SERVER(a_query_in_one_call_gives_a_small_result_or_a_large_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
