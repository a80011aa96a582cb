#include "test/support/client.h"

#include "common/base/clock.h"
#include "test/support/rows.h"

RGMAException *thrown;
static struct buffer warning;

void expect_thrown(RGMAExceptionType type, const char *part)
{
    CHECK(thrown);
    assert_contains(thrown->message, part);
    assert_int_equal(thrown->type, type);
    RGMA_freeException(thrown);
    thrown = NULL;
}

void client_create_table(const char *statement)
{
    CALL(RGMASchema_createTable("default", statement, 1, (char *[]){"::RW"}, &thrown));
}

static RGMAStorageType storage_of(const char *store)
{
    return store ? RGMAStorageType_DATABASE : RGMAStorageType_MEMORY;
}

RGMAPrimaryProducer *client_producer_in(const char *store, const char *table, const char *predicate)
{
    RGMAPrimaryProducer *producer;

    CALL(producer = RGMAPrimaryProducer_create(storage_of(store), (char *)store,
                                               RGMASupportedQueries_CHL, &thrown));
    CALL(RGMAPrimaryProducer_declareTable(producer, table, predicate, 600, 600, &thrown));
    return producer;
}

RGMAPrimaryProducer *client_producer(const char *table, const char *predicate)
{
    return client_producer_in(NULL, table, predicate);
}

RGMASecondaryProducer *client_secondary(const char *store, const char *table, const char *predicate)
{
    RGMASecondaryProducer *producer;

    CALL(producer = RGMASecondaryProducer_create(storage_of(store), (char *)store,
                                                 RGMASupportedQueries_CHL, &thrown));
    CALL(RGMASecondaryProducer_declareTable(producer, table, predicate, 600, &thrown));
    return producer;
}

void client_insert(RGMAPrimaryProducer *producer, const char *statement)
{
    CALL(RGMAPrimaryProducer_insert(producer, statement, 0, &thrown));
}

RGMAConsumer *client_consumer(const char *sql, RGMAQueryType type)
{
    RGMAConsumer *consumer;

    CALL(consumer =
             RGMAConsumer_create(sql, type, type > RGMAQueryType_S ? 600 : 0, 0, 0, NULL, &thrown));
    return consumer;
}

static void add_rows(row_list *rows, const RGMABatch *batch)
{
    struct value values[32];

    for (int row = 0; row < RGMABatch_numRows(batch); row++) {
        for (int i = 0; i < RGMABatch_numColumns(batch); i++) {
            RGMAValue value = RGMABatch_value(batch, row, i);

            values[i] = (struct value){(enum value_type)value.type, {value.as.integer}};
        }
        rows_add(rows, values, (size_t)RGMABatch_numColumns(batch));
    }
}

const char *client_take(RGMAConsumer *consumer, size_t count)
{
    const RGMABatch *batch;
    row_list rows = {0};

    buffer_clear(&warning);
    do {
        CALL(batch = RGMAConsumer_popBatch(consumer, 20000, &thrown));
        add_rows(&rows, batch);
        buffer_append_text(&warning, RGMABatch_warning(batch));
    } while (rows.count < count && !RGMABatch_isEndOfResults(batch) &&
             (RGMABatch_numRows(batch) || *RGMABatch_warning(batch)));
    return rows_join(&rows, true);
}

const char *client_ask(const char *sql, RGMAQueryType type)
{
    RGMAConsumer *consumer = client_consumer(sql, type);
    const char *rows = client_take(consumer, SIZE_MAX);

    CALL(RGMAConsumer_close(consumer, &thrown));
    return rows;
}

const char *client_warning(void)
{
    return buffer_text(&warning);
}

void client_await(const char *sql, RGMAQueryType type, const char *rows)
{
    for (int64_t deadline = clock_monotonic() + 30 * SECOND;
         strcmp(client_ask(sql, type), rows) != 0 && clock_monotonic() < deadline;)
        clock_sleep(10 * MILLISECOND);
    assert_string_equal(client_ask(sql, type), rows);
}
