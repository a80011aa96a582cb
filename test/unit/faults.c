/* One round of work is done again and again, while each allocation and each write fails in turn:
 * first in librgma, then in rgmad. A failure must be reported or survived, and another try must
 * succeed. The sanitizers find what leaks. Only some calls are tried, unless $ROUNDS is above 1. */
#include "common/base/file.h"
#include "test/faults/inject.h"
#include "test/support/client.h"
#include "test/support/dice.h"
#include "test/support/server.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { QUICK_TRIES = 20, ROWS = 7, COLUMNS = 3, SUM_OF_KEYS = ROWS * (ROWS + 1) / 2 };

static struct fault_plan *plan;
static int64_t failed_call;
static bool had_fault;
static int round_number, store_count;
static ARRAY(int) stores; /* the number of each round's named store */

static void end_faults(void)
{
    had_fault |= plan->first && plan->calls >= plan->first;
    plan->first = plan->last = 0;
}

/* Whether the last call threw. After that, nothing else fails in this round. */
static bool has_thrown(const char *call)
{
    if (!thrown)
        return false;
    end_faults();
    /* libcurl 7.88 may leave out a URL's query when memory runs out. */
    if (!had_fault || (thrown->type != RGMAExceptionType_TEMPORARY &&
                       !strstr(thrown->message, "connectionId is missing")))
        STOP("%s, after call %lld: %s", call, (long long)failed_call, thrown->message);
    RGMA_freeException(thrown);
    thrown = NULL;
    return true;
}

#define TRY(call) \
    do { \
        call; \
        if (has_thrown(#call)) \
            CALL(call); \
    } while (0)

static char *spell(const char *format, int number)
{
    static char text[200];

    snprintf(text, sizeof text, format, number);
    return text;
}

/* If only its reply is lost, a producer keeps its store until the server finds it abandoned. */
static char *new_store(void)
{
    return spell("s%d", ++store_count);
}

/* Adds up the first column. Returns -1 if a warning, or an exception that stays, excuses it. */
static int64_t add_up(RGMAConsumer *consumer, int64_t enough)
{
    int64_t sum = 0;

    for (bool is_over = false; !is_over && sum < enough;) {
        RGMATupleSet *set = RGMAConsumer_popWait(consumer, 4, 10000, &thrown);

        if (has_thrown("pop") && !(set = RGMAConsumer_popWait(consumer, 4, 10000, &thrown)))
            return -has_thrown("pop");
        for (int i = 0; i < set->numTuples; i++)
            sum += set->tuples[i].cols[0] ? strtol(set->tuples[i].cols[0], NULL, 10) : 0;
        is_over = set->isEndOfResults || !set->numTuples || *set->warning;
        sum = *set->warning ? -1 : sum;
        RGMA_freeTupleSet(set);
    }
    return sum;
}

static void expect_all_rows(RGMAConsumer *consumer, int64_t enough)
{
    int64_t sum = add_up(consumer, enough);

    if (sum < 0)
        end_faults();
    if (sum < 0 ? !had_fault : sum != SUM_OF_KEYS)
        STOP("after call %lld, the keys add up to %lld", (long long)failed_call, (long long)sum);
    TRY(RGMAConsumer_close(consumer, &thrown));
}

static void expect_answer(const char *format, RGMAQueryType type)
{
    RGMAConsumer *consumer;

    TRY(consumer = RGMAConsumer_query(spell(format, round_number), type, 0, 0, &thrown));
    expect_all_rows(consumer, INT64_MAX);
}

/* After a temporary exception the producer holds the rows; a permanent one counts those stored. */
static void insert_rows(RGMAPrimaryProducer *producer, int first_key)
{
    RGMAValue rows[3][COLUMNS];

    for (int i = 0; i < 3; i++) {
        rows[i][0] = RGMA_integer(round_number);
        rows[i][1] = RGMA_integer(first_key + i);
        rows[i][2] = RGMA_text(i ? "other" : "one");
    }
    RGMAPrimaryProducer_insertRows(producer, "t", 3, COLUMNS, *rows, &thrown);

    int stored =
        thrown && thrown->type == RGMAExceptionType_PERMANENT ? thrown->numSuccessfulOps : 3;
    if (thrown)
        thrown->type = RGMAExceptionType_TEMPORARY;
    if (has_thrown("insertRows"))
        CALL(RGMAPrimaryProducer_insertRows(producer, "t", 3 - stored, COLUMNS, rows[stored % 3],
                                            &thrown));
}

/* One whose reply was lost may have been stored. */
static void insert_text(RGMAPrimaryProducer *producer)
{
    static const char insert[] = "INSERT INTO t VALUES (%d, 4, 'text')";

    RGMAPrimaryProducer_insert(producer, spell(insert, round_number), 0, &thrown);
    if (has_thrown("insert") &&
        !*client_ask(spell("SELECT k FROM t WHERE round = %d AND k = 4", round_number),
                     RGMAQueryType_H))
        client_insert(producer, spell(insert, round_number));
}

static void publish_and_query(bool is_named)
{
    RGMAPrimaryProducer *producer;
    RGMAConsumer *stream;

    round_number++;
    TRY(stream = RGMAConsumer_create(spell("SELECT k, s FROM t WHERE round = %d", round_number),
                                     RGMAQueryType_C, 0, 0, 0, NULL, &thrown));
    TRY(producer = RGMAPrimaryProducer_create(
            is_named ? RGMAStorageType_DATABASE : RGMAStorageType_MEMORY,
            is_named ? new_store() : NULL, RGMASupportedQueries_CHL, &thrown));
    if (is_named)
        stores.items[stores.count++] = store_count;
    TRY(RGMAPrimaryProducer_declareTable(producer, "t", "WHERE k > 0", 6000, 6000, &thrown));
    insert_rows(producer, 1);
    insert_text(producer);
    insert_rows(producer, 5);
    expect_all_rows(stream, SUM_OF_KEYS);
    expect_answer("SELECT k FROM t WHERE round = %d", RGMAQueryType_L);
    expect_answer(
        is_named ? "SELECT sum(k) FROM t WHERE round = %d GROUP BY s"
                 : "SELECT a.k FROM t a JOIN t b USING (round, k) WHERE round = %d ORDER BY a.s",
        RGMAQueryType_H);
    TRY(RGMAPrimaryProducer_destroy(producer, &thrown));
}

static void use_the_schema(void)
{
    RGMASecondaryProducer *secondary;

    TRY(RGMASchema_createTable("default", "CREATE TABLE u (a TEXT PRIMARY KEY)", 1,
                               (char *[]){"::RW"}, &thrown));
    TRY(RGMA_freeTableDefinition(RGMASchema_getTableDefinition("default", "u", &thrown)));
    TRY(secondary = RGMASecondaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                                 RGMASupportedQueries_CH, &thrown));
    TRY(RGMASecondaryProducer_declareTable(secondary, "u", "", 60, &thrown));
    TRY(RGMA_freeProducerTableEntryList(
        RGMARegistry_getAllProducersForTable("default", "u", &thrown)));
    TRY(RGMASecondaryProducer_close(secondary, &thrown));
    TRY(RGMASchema_dropTable("default", "u", &thrown));
}

static void work(int64_t first, int64_t last)
{
    CHECK(ARRAY_RESERVE(stores, stores.count + 1));
    had_fault = false;
    plan->calls = 0;
    plan->last = last;
    plan->first = failed_call = first;
    publish_and_query(false);
    publish_and_query(true);
    use_the_schema();
    end_faults();
}

static void expect_stores_whole(void)
{
    for (size_t i = 0; i < stores.count; i++) {
        RGMAPrimaryProducer *producer = client_producer_in(spell("s%d", stores.items[i]), "t", "");

        assert_string_equal(client_ask("SELECT sum(k) FROM t", RGMAQueryType_H),
                            spell("%d;", SUM_OF_KEYS));
        CALL(RGMAPrimaryProducer_destroy(producer, &thrown));
    }
    free(stores.items);
    memset(&stores, 0, sizeof stores);
}

/* Each time, one call fails; and then every call from that one on. */
static void sweep(void)
{
    bool is_quick = dice_start(1) == 1;
    int faults = 0;

    client_create_table(
        "CREATE TABLE t (round INTEGER, k INTEGER, s TEXT, PRIMARY KEY (round, k))");
    work(0, 0);
    work(0, 0);

    int64_t calls = plan->calls, step = is_quick ? calls / QUICK_TRIES : 1;
    for (int64_t call = 1 + (int64_t)dice_below((size_t)step); call <= calls; call += step) {
        work(call, call);
        work(call, INT64_MAX);
        faults += had_fault;
    }
    printf("# %d of %lld calls were failed\n", faults, (long long)calls);
    CHECK(faults >= QUICK_TRIES / 2);
}

TEST(each_failure_in_the_library_is_reported_or_survived)
{
    static struct fault_plan own;

    own_fault_plan = plan = &own;
    sweep();
    own_fault_plan = NULL;
    expect_stores_whole();
}

/* While it takes all the memory that stores may use, the others move their rows to disk. */
static RGMAPrimaryProducer *add_ballast(void)
{
    enum { COUNT = 1500, SIZE = 1000 };
    static char texts[COUNT][SIZE];
    static RGMAValue rows[COUNT];

    client_create_table("CREATE TABLE ballast (s TEXT)");
    for (size_t row = 0; row < COUNT; row++) {
        for (size_t i = 0; i < SIZE - 1; i++)
            texts[row][i] = (char)('0' + dice_below(64));
        rows[row] = RGMA_text(texts[row]);
    }

    RGMAPrimaryProducer *producer = client_producer("ballast", "");
    CALL(RGMAPrimaryProducer_insertRows(producer, "ballast", COUNT, 1, rows, &thrown));
    return producer;
}

static void restart_with_faults(void)
{
    char injector[PATH_MAX], path[PATH_MAX];

    OK(file_installed(injector, "faults/libinject.so", &failure));
    snprintf(path, sizeof path, "%s/plan-%d", file_temporary_folder(), getpid());
    plan = fault_plan_map(path);
    server_end(SIGTERM);
    setenv("FAULT_PLAN", path, true);
    setenv("LD_PRELOAD", injector, true);
    setenv("ASAN_OPTIONS", "verify_asan_link_order=0", true);
    server_run((const char *[]){"--memory", "1", NULL});
    unsetenv("LD_PRELOAD");
    unlink(path);
}

TEST(each_failure_in_the_server_is_reported_or_survived)
{
    restart_with_faults();

    RGMAPrimaryProducer *ballast = add_ballast();
    sweep();
    CALL(RGMAPrimaryProducer_destroy(ballast, &thrown));
    server_end(SIGTERM);
    server_run(NULL);
    expect_stores_whole();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(each_failure_in_the_library_is_reported_or_survived),
        WITH_SERVER(each_failure_in_the_server_is_reported_or_survived),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
