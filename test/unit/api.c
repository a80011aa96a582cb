/* What the C API promises of its results, its errors and threads. */
#include "test/support/client.h"
#include "test/support/server.h"

#include <pthread.h>
#include <string.h>

#define TABLE "CREATE TABLE t (k INTEGER PRIMARY KEY, big BIGINT, s VARCHAR(9), day DATE)"

/* Programs that were built for R-GMA 6 rely on these. */
static_assert(RGMAQueryTypeWithInterval_L == 6 && RGMAQueryType_S == 3 &&
                  RGMAColumnType_TIME == 7 && RGMAColumnType_TIMESTAMP == 3,
              "");
static_assert(sizeof(RGMATupleSet) == 32 && offsetof(RGMATupleSet, isEndOfResults) == 24, "");
static_assert(sizeof(RGMAProducerTableEntry) == 48 && sizeof(RGMAColumnDefinition) == 24 &&
                  sizeof(RGMAException) == 24,
              "");

TEST(the_schema_is_described)
{
    RGMATableDefinition *table;
    RGMAStringList *list;

    client_create_table(TABLE);
    CALL(RGMASchema_createView("default", "CREATE VIEW v AS SELECT s, big FROM t", 0, NULL,
                               &thrown));
    CALL(table = RGMASchema_getTableDefinition("default", "v", &thrown));
    assert_string_equal(table->viewFor, "t");
    assert_string_equal(table->column[0].name, "s");
    CHECK(table->numColumns == 2 && table->column[0].size == 9 &&
          table->column[1].type == RGMAColumnType_INTEGER);
    RGMA_freeTableDefinition(table);
    CALL(list = RGMASchema_getAuthorizationRules("default", "v", &thrown));
    CHECK(list->numStrings == 0 && !list->string);
    RGMA_freeStringList(list);
    assert_int_equal(RGMASchema_dropView("default", "v", &thrown), 0);
    CALL(list = RGMASchema_getAllTables("default", &thrown));
    CHECK(list->numStrings == 1 && !strcmp(list->string[0], "t"));
    RGMA_freeStringList(list);
    assert_int_equal(RGMASchema_dropIndex("default", "t", "absent", &thrown), 0);
    assert_int_equal(RGMASchema_dropTable("absent", "t", &thrown), -1);
    expect_thrown(RGMAExceptionType_PERMANENT, "no such VDB");
}

TEST(producers_and_stores_are_described)
{
    RGMAProducerTableEntryList *entries;
    RGMATupleStoreList *stores;

    client_create_table(TABLE);

    RGMASecondaryProducer *secondary = client_secondary("kept", "t", "WHERE k = 1");
    int id = RGMASecondaryProducer_getResourceId(secondary, &thrown);
    CALL(entries = RGMARegistry_getAllProducersForTable("default", "t", &thrown));

    const RGMAProducerTableEntry *entry = entries->producerTableEntry;
    CHECK(entry->endpoint->resourceId == id && entry->isSecondary && entry->isLatest &&
          !entry->isStatic && entry->hrpSec == 600);
    assert_string_equal(entry->predicate, "WHERE k = 1");
    RGMA_freeProducerTableEntryList(entries);
    CALL(RGMASecondaryProducer_showSignOfLife(secondary, &thrown));
    CHECK(RGMASecondaryProducer_staticShowSignOfLife(id, &thrown) == 1);
    CALL(RGMASecondaryProducer_destroy(secondary, &thrown));
    CHECK(RGMASecondaryProducer_staticShowSignOfLife(id, &thrown) == 0 && !thrown);

    CALL(stores = RGMA_listTupleStores(&thrown));
    CHECK(stores->numTupleStores == 1 && !strcmp(stores->tupleStore->logicalName, "kept") &&
          stores->tupleStore->isLatest);
    RGMA_freeTupleStoreList(stores);
    CALL(RGMA_dropTupleStore("kept", &thrown));
    assert_int_equal(RGMA_getTerminationInterval(&thrown), 900);

    char *version = RGMA_getVersion(&thrown);
    assert_contains(version, "6.2.0");
    free(version);
}

TEST(a_tuple_set_may_be_taken_apart)
{
    RGMATableDefinition *columns;
    RGMATupleSet *set;

    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    client_insert(producer, "INSERT INTO t (k, s) VALUES (1, '<&%+>'), (2, ''), (3, NULL)");

    RGMAConsumer *consumer =
        client_consumer("SELECT s AS text, big, day, k + 1 FROM t", RGMAQueryType_H);
    CALL(columns = RGMAConsumer_getColumns(consumer, &thrown));
    assert_string_equal(columns->column[0].name, "text");
    CHECK(columns->column[0].type == RGMAColumnType_VARCHAR &&
          columns->column[1].type == RGMAColumnType_BIGINT &&
          columns->column[2].type == RGMAColumnType_DATE &&
          columns->column[3].type == RGMAColumnType_EXPRESSION);
    RGMA_freeTableDefinition(columns);

    CALL(set = RGMAConsumer_pop(consumer, 2, &thrown));
    CHECK(set->numTuples == 2 && set->numCols == 4 && !set->isEndOfResults && !*set->warning &&
          !*set->tuples[1].cols[0] && !set->tuples[1].cols[1]);

    char *taken = set->tuples[0].cols[0];
    set->tuples[0].cols[0] = NULL;
    RGMA_freeTupleSet(set);
    assert_string_equal(taken, "<&%+>");
    free(taken);
    CALL(set = RGMAConsumer_pop(consumer, 2, &thrown));
    CHECK(set->numTuples == 1 && set->isEndOfResults);
    RGMA_freeTupleSet(set);
    CALL(set = RGMAConsumer_pop(consumer, 2, &thrown));
    CHECK(!set->numTuples && !set->numCols && !set->tuples && set->isEndOfResults);
    assert_string_equal(set->warning, "You have called pop again after end of results returned.");
    RGMA_freeTupleSet(set);
    CALL(RGMAConsumer_destroy(consumer, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

TEST(nulls_and_bad_enums_are_permanent_errors)
{
    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    RGMAPrimaryProducer_insert(NULL, "", 0, &thrown);
    expect_thrown(RGMAExceptionType_PERMANENT, "null");
    RGMAPrimaryProducer_insert(producer, NULL, 0, &thrown);
    expect_thrown(RGMAExceptionType_PERMANENT, "null");
    RGMAPrimaryProducer_declareTable(producer, NULL, NULL, 1, 1, &thrown);
    expect_thrown(RGMAExceptionType_PERMANENT, "null");
    assert_null(RGMAConsumer_create(NULL, RGMAQueryType_H, 0, 0, 1, NULL, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "null");
    assert_null(RGMAConsumer_create("SELECT 1", RGMAQueryType_H, 5, 0, 0, NULL, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "interval");
    assert_null(
        RGMASecondaryProducer_create((RGMAStorageType)7, NULL, RGMASupportedQueries_C, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "storage type");
    assert_null(RGMAOnDemandProducer_create("localhost", 9, &thrown));
    expect_thrown(RGMAExceptionType_PERMANENT, "needs --listen");
    CALL(RGMAConsumer_close(NULL, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

static void *insert_many(void *producer)
{
    RGMAException *exception = NULL;

    for (int i = 0; i < 200 && !exception; i++) {
        RGMAPrimaryProducer_insert(producer, "INSERT INTO t (k) VALUES (1)", 0, &exception);
        if (!exception)
            RGMAPrimaryProducer_insertRows(producer, "t", 1, 4, (RGMAValue[4]){RGMA_integer(2)},
                                           &exception);
    }
    return exception;
}

static void *count_until_end(void *consumer)
{
    RGMAException *exception;
    size_t *count = calloc(1, sizeof *count);

    for (bool ended = !count; !ended;) {
        RGMATupleSet *set = RGMAConsumer_popWait(consumer, 7, 60000, &exception);

        ended = !set || set->isEndOfResults;
        *count += set ? (size_t)set->numTuples : 0;
        RGMA_freeTupleSet(set);
    }
    return count;
}

TEST(threads_may_share_handles_and_an_abort_ends_their_wait)
{
    pthread_t writers[4], readers[2];
    size_t total = 0, *count;

    client_create_table(TABLE);

    RGMAPrimaryProducer *producer = client_producer("t", "");
    RGMAConsumer *consumer = client_consumer("SELECT k FROM t", RGMAQueryType_C);
    for (size_t i = 0; i < 2; i++)
        CHECK(pthread_create(&readers[i], NULL, count_until_end, consumer) == 0);
    for (size_t i = 0; i < 4; i++)
        CHECK(pthread_create(&writers[i], NULL, insert_many, producer) == 0);
    for (size_t i = 0; i < 4; i++)
        CALL(pthread_join(writers[i], (void **)&thrown));
    CALL(RGMAConsumer_abort(consumer, &thrown));
    for (size_t i = 0; i < 2; i++) {
        pthread_join(readers[i], (void **)&count);
        total += *count;
        free(count);
    }
    assert_int_equal(total, 1600);
    CALL(RGMAConsumer_close(consumer, &thrown));
    CALL(RGMAPrimaryProducer_close(producer, &thrown));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(the_schema_is_described),
        WITH_SERVER(producers_and_stores_are_described),
        WITH_SERVER(a_tuple_set_may_be_taken_apart),
        WITH_SERVER(nulls_and_bad_enums_are_permanent_errors),
        WITH_SERVER(threads_may_share_handles_and_an_abort_ends_their_wait),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
