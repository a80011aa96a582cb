#include "common/base/clock.h"
#include "common/table/batch.h"
#include "librgma/api/exception.h"
#include "librgma/subscriber.h"

struct RGMABatch_S {
    struct batch rows;
    struct buffer warning;
    bool last;
};

struct RGMAConsumer_S {
    struct subscriber subscriber;
    frame_list frames; /* of the last reply */
    size_t next_frame;
    RGMABatch batch;
};

static void free_consumer(RGMAConsumer *consumer)
{
    subscriber_free(&consumer->subscriber);
    frame_list_free(&consumer->frames);
    batch_free(&consumer->batch.rows);
    buffer_free(&consumer->batch.warning);
    free(consumer);
}

static int start(RGMAConsumer *consumer, const char *select, RGMAQueryType type, int interval,
                 int timeout, struct error *err)
{
    bool with_interval = type >= RGMAQueryTypeWithInterval_C;
    struct subscriber_query query = {
        (enum query_type)(type - (with_interval ? RGMAQueryTypeWithInterval_C : RGMAQueryType_C)),
        &select, 1, interval, timeout};

    if (!select)
        return error_set(err, "the query may not be null");
    if ((unsigned)query.type >= QUERY_TYPE_COUNT)
        return error_set(err, "the query must be continuous, history or latest");
    if (interval < 0 || with_interval != (interval > 0))
        return error_set(err, "the interval must be above 0 for a WithInterval query, and else 0");
    return subscriber_open(&consumer->subscriber, NULL, query, err);
}

RGMAConsumer *RGMAConsumer_create(const char *query, RGMAQueryType queryType, int interval,
                                  int timeout, int numProducers, RGMAResourceEndpoint *producers,
                                  RGMAException **exception)
{
    RGMAConsumer *consumer = calloc(1, sizeof *consumer);
    struct error err;
    int status;

    (void)producers;
    if (!consumer)
        status = error_no_memory(&err);
    else if (numProducers)
        status = error_set(&err, "directed queries are not supported");
    else
        status = start(consumer, query, queryType, interval, timeout, &err);
    exception_report(exception, status, &err);
    if (consumer && status < 0)
        free_consumer(consumer);
    return status < 0 ? NULL : consumer;
}

static void add_warning(RGMABatch *batch, const char *warning)
{
    buffer_printf(&batch->warning, "%s%s", batch->warning.size ? "; " : "", warning);
}

/* A frame that cannot be decoded is its publisher's fault, and costs this query only a warning. */
static int load_next_frame(RGMAConsumer *consumer, struct error *err)
{
    struct batch *rows = &consumer->batch.rows;

    if (batch_load(rows, consumer->frames.items[consumer->next_frame], NULL, err) < 0 ||
        batch_decode_all(rows, err) < 0) {
        rows->rows = 0;
        if (err->kind != ERROR_PERMANENT)
            return -1;
        error_add_context(err, "some rows were left out");
        add_warning(&consumer->batch, err->message);
    }
    consumer->next_frame++;
    return 0;
}

static int pop_reply(RGMAConsumer *consumer, int64_t deadline, struct error *err)
{
    int64_t wait_ms = (deadline - clock_monotonic() + MILLISECOND - 1) / MILLISECOND;
    const char *warning;

    frame_list_clear(&consumer->frames);
    consumer->next_frame = 0;
    if (subscriber_pop(&consumer->subscriber, wait_ms > 0 ? (int)wait_ms : 0, &consumer->frames,
                       &warning, err) < 0)
        return -1;
    if (warning)
        add_warning(&consumer->batch, warning);
    return 0;
}

static int pop(RGMAConsumer *consumer, int wait_ms, struct error *err)
{
    int64_t deadline = clock_monotonic() + wait_ms * MILLISECOND;
    RGMABatch *batch = &consumer->batch;
    bool asked = false;
    int status = 0;

    batch->rows.rows = 0;
    buffer_clear(&batch->warning);
    while (status == 0 && !batch->rows.rows) {
        if (consumer->next_frame < consumer->frames.count) {
            status = load_next_frame(consumer, err);
            continue;
        }
        if (consumer->subscriber.ended ||
            (asked && (batch->warning.size || clock_monotonic() >= deadline)))
            break;
        status = pop_reply(consumer, deadline, err);
        asked = true;
    }
    batch->last = consumer->subscriber.ended && consumer->next_frame == consumer->frames.count;
    buffer_text(&batch->warning);
    return status;
}

const RGMABatch *RGMAConsumer_popBatch(RGMAConsumer *consumer, int waitMs,
                                       RGMAException **exception)
{
    struct error err;
    int status = consumer ? pop(consumer, waitMs, &err) : error_set(&err, "the consumer is null");

    exception_report(exception, status, &err);
    return status < 0 ? NULL : &consumer->batch;
}

void RGMAConsumer_abort(RGMAConsumer *consumer, RGMAException **exception)
{
    struct error err;
    int status = consumer ? subscriber_end(&consumer->subscriber, "abort", &err)
                          : error_set(&err, "the consumer is null");

    exception_report(exception, status, &err);
}

void RGMAConsumer_close(RGMAConsumer *consumer, RGMAException **exception)
{
    struct error err;
    int status = consumer ? subscriber_end(&consumer->subscriber, "close", &err) : 0;

    if (consumer && status == 0)
        free_consumer(consumer);
    exception_report(exception, status, &err);
}

void RGMAConsumer_destroy(RGMAConsumer *consumer, RGMAException **exception)
{
    RGMAConsumer_close(consumer, exception);
}

int RGMABatch_numRows(const RGMABatch *batch)
{
    return (int)batch->rows.rows;
}

int RGMABatch_numColumns(const RGMABatch *batch)
{
    return (int)batch->rows.slots.count;
}

const char *RGMABatch_columnName(const RGMABatch *batch, int column)
{
    return (size_t)column < batch->rows.slots.count ? batch->rows.frame->columns[column].name
                                                    : NULL;
}

RGMAValue RGMABatch_value(const RGMABatch *batch, int row, int column)
{
    if ((size_t)row >= batch->rows.rows || (size_t)column >= batch->rows.slots.count)
        return RGMA_null();

    struct value value = batch_value(&batch->rows, (size_t)column, (size_t)row);
    switch (value.type) {
    case VALUE_INTEGER:
        return RGMA_integer(value.integer);
    case VALUE_REAL:
        return RGMA_real(value.real);
    case VALUE_TEXT:
        return RGMA_text(value.text);
    case VALUE_TIMESTAMP:
        return RGMA_timestamp(value.integer);
    default:
        return RGMA_null();
    }
}

const char *RGMABatch_warning(const RGMABatch *batch)
{
    return batch->warning.failed ? "a warning was lost for lack of memory" : batch->warning.data;
}

int RGMABatch_isEndOfResults(const RGMABatch *batch)
{
    return batch->last;
}
