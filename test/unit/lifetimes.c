/* What becomes of rows and resources through time, schema changes and restarts. */
#include "common/base/clock.h"
#include "test/support/client.h"
#include "test/support/server.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define TABLE "CREATE TABLE t (k INTEGER PRIMARY KEY, v INTEGER)"
#define H(sql) client_ask(sql, RGMAQueryType_H)
#define L(sql) client_ask(sql, RGMAQueryType_L)

static void alter(const char *action, const char *column, const char *type)
{
    CALL(RGMASchema_alter("default", "TABLE", "t", action, column, type, &thrown));
}

static void set_rule(char *rule)
{
    CALL(RGMASchema_setAuthorizationRules("default", "t", 2, (char *[]){"::W", rule}, &thrown));
}

static int count_producers(void)
{
    RGMAProducerTableEntryList *list;

    CALL(list = RGMARegistry_getAllProducersForTable("default", "t", &thrown));

    int count = list->numProducerTableEntries;
    RGMA_freeProducerTableEntryList(list);
    return count;
}

static void await_producers(int count)
{
    for (int64_t deadline = clock_monotonic() + 30 * SECOND;
         count_producers() != count && clock_monotonic() < deadline;)
        clock_sleep(20 * MILLISECOND);
    assert_int_equal(count_producers(), count);
}

TEST(a_schema_change_loses_no_row_and_a_dropped_column_never_comes_back)
{
    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    RGMASecondaryProducer *secondary = client_secondary("kept", "t", "");
    RGMAConsumer *keys = client_consumer("SELECT k FROM t", RGMAQueryType_C),
                 *values = client_consumer("SELECT v FROM t", RGMAQueryType_C);
    client_insert(producer, "INSERT INTO t VALUES (1, 10)");
    assert_string_equal(client_take(values, 1), "10;");
    alter("ADD", "w", "REAL");
    client_insert(producer, "INSERT INTO t VALUES (2, 20, 0.5)");
    alter("DROP", "v", NULL);
    assert_null(RGMAConsumer_pop(values, 1, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "default.t has changed: no such column: v");
    alter("ADD", "v", "TEXT");
    CALL(RGMAPrimaryProducer_insertRows(
        producer, "t", 1, 3, (RGMAValue[]){RGMA_integer(3), RGMA_null(), RGMA_text("new")},
        &thrown));

    const char *all = "1,NULL,NULL;2,0.5,NULL;3,NULL,new;";
    assert_string_equal(client_take(keys, 3), "1;2;3;");
    assert_string_equal(H("SELECT * FROM t"), all);
    assert_string_equal(L("SELECT * FROM t"), all);
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
    secondary = client_secondary("kept", "t", "");
    assert_string_equal(H("SELECT * FROM t ORDER BY k"), all);
    assert_string_equal(L("SELECT * FROM t"), all);
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    CALL(RGMAConsumer_close(keys, &thrown));
    CALL(RGMAConsumer_close(values, &thrown));
}

TEST(new_rules_bind_queries_and_secondaries_that_are_running)
{
    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    RGMASecondaryProducer *secondary = client_secondary(NULL, "t", "");
    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    set_rule("WHERE v < 5::R");
    client_insert(producer, "INSERT INTO t VALUES (1, 1), (1, 9), (2, 2)");
    assert_string_equal(client_take(consumer, 2), "1;2;");
    assert_string_equal(H("SELECT max(v), count(*) FROM t"), "2,2;");
    assert_string_equal(H("SELECT k FROM t WHERE json(CASE v WHEN 9 THEN 'bad' ELSE 1 END)"),
                        "1;2;");
    CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
    client_await("SELECT v FROM t", RGMAQueryType_H, "1;2;");
    set_rule("::R");
    assert_string_equal(H("SELECT v FROM t"), "1;2;");
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    CALL(RGMAConsumer_close(consumer, &thrown));
}

TEST(a_table_that_is_made_again_starts_empty)
{
    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer_in("kept", "t", "");
    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    client_insert(producer, "INSERT INTO t VALUES (1, 1)");
    assert_string_equal(client_take(consumer, 1), "1;");
    CALL(RGMASchema_dropTable("default", "t", &thrown));
    client_create_table("CREATE TABLE T (k TEXT PRIMARY KEY)");
    client_insert(producer, "INSERT INTO t VALUES ('new')");
    assert_string_equal(H("SELECT * FROM t"), "new;");
    assert_null(RGMAConsumer_pop(consumer, 1, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "has been dropped");
    CALL(RGMAConsumer_close(consumer, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(the_schema_and_named_stores_survive_a_kill_and_clients_recover)
{
    RGMAIndexList *indexes;

    client_create_table(TABLE);
    CALL(RGMASchema_createView("default", "CREATE VIEW keys AS SELECT k FROM t", 1,
                               (char *[]){"::R"}, &thrown));
    CALL(RGMASchema_createIndex("default", "CREATE INDEX both ON t (v, k)", &thrown));

    RGMAPrimaryProducer *producer = client_producer_in("kept", "t", "");
    RGMASecondaryProducer *secondary = client_secondary(NULL, "t", "");
    RGMAConsumer *consumer = client_consumer("SELECT v FROM t", RGMAQueryType_C);
    client_insert(producer, "INSERT INTO t VALUES (1, 1), (1, 2)");
    CALL(RGMAPrimaryProducer_insertRows(producer, "t", 1, 2,
                                        (RGMAValue[]){RGMA_integer(2), RGMA_integer(3)}, &thrown));
    assert_string_equal(client_take(consumer, 3), "1;2;3;");
    server_end(SIGKILL);
    server_run(NULL);

    assert_string_equal(client_take(consumer, 0), "");
    assert_string_equal(client_warning(),
                        "The query was restarted - many duplicates may be returned.");
    client_insert(producer, "INSERT INTO t VALUES (3, 4)");
    assert_string_equal(client_take(consumer, 1), "4;");
    assert_string_equal(H("SELECT * FROM keys"), "1;1;2;3;");
    assert_string_equal(L("SELECT * FROM t"), "1,2;2,3;3,4;");
    await_producers(2);
    CALL(indexes = RGMASchema_getTableIndexes("default", "t", &thrown));
    CHECK(indexes->numIndexes == 1 && indexes->index->numCols == 2);
    assert_string_equal(indexes->index->column[0], "v");
    RGMA_freeIndexList(indexes);
    CALL(RGMAConsumer_close(consumer, &thrown));
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(a_consumer_keeps_its_place_when_a_named_store_changes_hands)
{
    client_create_table(TABLE);

    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    RGMAPrimaryProducer *producer = client_producer_in("kept", "t", "");
    client_insert(producer, "INSERT INTO t VALUES (1, 0)");
    assert_string_equal(client_take(consumer, 1), "1;");
    client_insert(producer, "INSERT INTO t VALUES (2, 0)");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
    assert_string_equal(H("SELECT k FROM t"), "1;2;");
    producer = client_producer_in("kept", "t", "");
    client_insert(producer, "INSERT INTO t VALUES (3, 0)");
    CALL(RGMAConsumer_abort(consumer, &thrown));
    assert_string_equal(client_take(consumer, SIZE_MAX), "2;3;");
    CALL(RGMAConsumer_close(consumer, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

static RGMAPrimaryProducer *short_lived(char *store, int history, int latest)
{
    RGMAPrimaryProducer *producer;

    CALL(producer =
             RGMAPrimaryProducer_create(store ? RGMAStorageType_DATABASE : RGMAStorageType_MEMORY,
                                        store, RGMASupportedQueries_CHL, &thrown));
    CALL(RGMAPrimaryProducer_declareTable(producer, "t", "", history, latest, &thrown));
    return producer;
}

TEST(rows_expire_by_their_two_periods_but_wait_for_a_continuous_consumer)
{
    client_create_table(TABLE);

    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    RGMAPrimaryProducer *brief = short_lived(NULL, 0, 1), *named = short_lived("kept", 1, 600);
    client_insert(brief, "INSERT INTO t VALUES (1, 0)");
    client_insert(named, "INSERT INTO t VALUES (2, 0)");
    CALL(RGMAPrimaryProducer_close(brief, &thrown));
    client_await("SELECT k FROM t", RGMAQueryType_L, "2;");
    assert_string_equal(client_take(consumer, 2), "1;2;");
    client_await("SELECT k FROM t", RGMAQueryType_H, "");
    await_producers(1);

    CALL(RGMAPrimaryProducer_destroy(named, &thrown));
    named = short_lived("kept", 600, 600);
    assert_string_equal(H("SELECT k FROM t"), "");
    assert_string_equal(L("SELECT k FROM t"), "2;");
    CALL(RGMAPrimaryProducer_close(named, &thrown));
    CALL(RGMAConsumer_close(consumer, &thrown));
}

TEST(a_short_history_is_no_cause_to_warn_when_a_secondary_has_the_rows)
{
    client_create_table(TABLE);

    RGMASecondaryProducer *secondary = client_secondary(NULL, "t", "");
    RGMAPrimaryProducer *producer = short_lived(NULL, 1, 1);
    client_ask("SELECT k FROM t", RGMAQueryTypeWithInterval_H);
    assert_string_equal(client_warning(), "");
    CALL(RGMASecondaryProducer_close(secondary, &thrown));
    client_ask("SELECT k FROM t", RGMAQueryTypeWithInterval_H);
    assert_contains(client_warning(), "insufficient retention period");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(a_dead_clients_resources_end_and_a_quiet_ones_are_kept_alive)
{
    int status;

    server_end(SIGTERM);
    server_run((const char *[]){"--termination-interval", "2", NULL});
    client_create_table(TABLE);
    if (fork() == 0) {
        client_secondary(NULL, "t", "");
        client_producer("t", "");
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    clock_sleep(3 * SECOND);
    await_producers(1);
    client_insert(producer, "INSERT INTO t VALUES (1, 0)");
    assert_string_equal(client_take(consumer, 1), "1;");
    assert_string_equal(client_warning(), "");
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
    CALL(RGMAConsumer_close(consumer, &thrown));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(a_dead_clients_resources_end_and_a_quiet_ones_are_kept_alive),
        WITH_SERVER(a_schema_change_loses_no_row_and_a_dropped_column_never_comes_back),
        WITH_SERVER(new_rules_bind_queries_and_secondaries_that_are_running),
        WITH_SERVER(a_table_that_is_made_again_starts_empty),
        WITH_SERVER(the_schema_and_named_stores_survive_a_kill_and_clients_recover),
        WITH_SERVER(a_consumer_keeps_its_place_when_a_named_store_changes_hands),
        WITH_SERVER(rows_expire_by_their_two_periods_but_wait_for_a_continuous_consumer),
        WITH_SERVER(a_short_history_is_no_cause_to_warn_when_a_secondary_has_the_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
