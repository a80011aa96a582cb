#include "test/support/client.h"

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

RGMAPrimaryProducer *client_producer(const char *table, const char *predicate)
{
    RGMAPrimaryProducer *producer;

    CALL(producer = RGMAPrimaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                               RGMASupportedQueries_CHL, &thrown));
    CALL(RGMAPrimaryProducer_declareTable(producer, table, predicate, 600, 600, &thrown));
    return producer;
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
