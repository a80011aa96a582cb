#include "common/base/clock.h"
#include "common/table/batch.h"
#include "librgma/api/handle.h"
#include "librgma/api/results.h"
#include "librgma/subscriber.h"

/* The rows of one frame, from `first` on. */
struct RGMABatch_S {
    struct batch rows;
    size_t first;
    struct buffer warning;
    bool last;
};

struct RGMAConsumer_S {
    struct subscriber subscriber;
    frame_list frames; /* of the last reply */
    size_t next_frame;
    size_t next_row;   /* of the batch */
    size_t rows_given; /* of the next frame, before a failure put it back */
    bool told_end;
    bool owes_warning; /* the last pop failed */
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

static void add_producers(struct request *creation, int count,
                          const RGMAResourceEndpoint *producers)
{
    struct buffer text = {0};

    for (int i = 0; i < count; i++) {
        bool given = producers && producers[i].url;

        buffer_clear(&text);
        if (given)
            buffer_printf(&text, "%d %s", producers[i].resourceId, producers[i].url);
        request_add_text(creation, "producerConnections", given ? buffer_text(&text) : NULL);
        creation->parameters.failed |= text.failed;
    }
    buffer_free(&text);
}

static RGMAConsumer *create(const char *query, RGMAQueryType queryType, int interval, int timeout,
                            int numProducers, const RGMAResourceEndpoint *producers, bool waits,
                            RGMAException **exception)
{
    bool with_interval = queryType >= RGMAQueryTypeWithInterval_C;
    RGMAConsumer *consumer = calloc(1, sizeof *consumer);
    struct error err;
    int status;

    if (!consumer) {
        status = error_no_memory(&err);
    } else if ((unsigned)queryType > RGMAQueryTypeWithInterval_L) {
        status = error_set(&err, "the query type is no RGMAQueryType");
    } else if (interval < 0 || with_interval != (interval > 0)) {
        status =
            error_set(&err, "the interval must be above 0 for a WithInterval query, and else 0");
    } else {
        struct request creation = subscriber_creation((struct subscriber_query){
            (enum query_type)(queryType % QUERY_TYPE_COUNT), &query, 1, interval, timeout, 0});

        add_producers(&creation, numProducers, producers);
        status = waits ? subscriber_query(&consumer->subscriber, creation, &err)
                       : subscriber_open(&consumer->subscriber, NULL, creation, &err);
    }
    exception_report(exception, status, &err);
    if (consumer && status < 0)
        free_consumer(consumer);
    return status < 0 ? NULL : consumer;
}

RGMAConsumer *RGMAConsumer_create(const char *query, RGMAQueryType queryType, int interval,
                                  int timeout, int numProducers, RGMAResourceEndpoint *producers,
                                  RGMAException **exception)
{
    return create(query, queryType, interval, timeout, numProducers, producers, false, exception);
}

RGMAConsumer *RGMAConsumer_query(const char *query, RGMAQueryType queryType, int interval,
                                 int timeout, RGMAException **exception)
{
    return create(query, queryType, interval, timeout, 0, NULL, true, exception);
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
    consumer->next_row = consumer->rows_given;
    consumer->rows_given = 0;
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

static bool has_row(const RGMAConsumer *consumer)
{
    return consumer->next_row < consumer->batch.rows.rows;
}

static bool has_ended(const RGMAConsumer *consumer)
{
    return consumer->subscriber.ended && consumer->next_frame == consumer->frames.count &&
           !has_row(consumer);
}

/* Moves on to a row, if there is one at hand; or else, with `may_ask`, by `wait_ms` from now. */
static int find_row(RGMAConsumer *consumer, bool may_ask, int wait_ms, struct error *err)
{
    int64_t deadline = clock_monotonic() + wait_ms * MILLISECOND;
    int status = 0;

    while (status == 0 && !has_row(consumer)) {
        if (consumer->next_frame < consumer->frames.count) {
            status = load_next_frame(consumer, err);
        } else if (may_ask && !consumer->subscriber.ended) {
            status = pop_reply(consumer, deadline, err);
            may_ask = !consumer->batch.warning.size && clock_monotonic() < deadline;
        } else {
            break;
        }
    }
    return status;
}

static void clear_warning(RGMAConsumer *consumer)
{
    if (!consumer->owes_warning)
        buffer_clear(&consumer->batch.warning);
}

const RGMABatch *RGMAConsumer_popBatch(RGMAConsumer *consumer, int waitMs,
                                       RGMAException **exception)
{
    struct error err;

    if (!handle_enter(consumer, exception))
        return NULL;
    clear_warning(consumer);

    int status = find_row(consumer, true, waitMs, &err);
    consumer->batch.first = consumer->next_row;
    consumer->next_row = consumer->batch.rows.rows;
    consumer->batch.last = has_ended(consumer);
    consumer->owes_warning = status < 0;
    buffer_text(&consumer->batch.warning);
    handle_leave(consumer, status, &err, exception);
    return status < 0 ? NULL : &consumer->batch;
}

static void add_tuple(RGMAConsumer *consumer, RGMATupleSet *set, size_t *capacity,
                      struct making *making)
{
    char scratch[VALUE_SPELLING_SIZE];

    if ((size_t)set->numTuples == *capacity &&
        !array_grow(&set->tuples, capacity, *capacity + 1, sizeof *set->tuples)) {
        making->failed = error_no_memory(&making->err);
        return;
    }
    set->numCols = (int)consumer->batch.rows.slots.count;

    char **cells = set->tuples[set->numTuples++].cols =
        making_array(making, (size_t)set->numCols, sizeof *cells);
    for (int i = 0; cells && i < set->numCols; i++)
        cells[i] = making_text(
            making, value_spell(batch_value(&consumer->batch.rows, (size_t)i, consumer->next_row),
                                scratch));
    consumer->next_row++;
}

/* A set's rows are all of one reply, so after a failure they can be put back. */
static void fill_set(RGMAConsumer *consumer, RGMATupleSet *set, int most, int wait_ms,
                     struct making *making)
{
    size_t capacity = 0;

    clear_warning(consumer);
    if (consumer->told_end)
        add_warning(&consumer->batch, "You have called pop again after end of results returned.");
    making->failed = find_row(consumer, true, wait_ms, &making->err) < 0;

    size_t first_frame = consumer->next_frame - 1, first_row = consumer->next_row;
    while (!making->failed && has_row(consumer) && set->numTuples < most &&
           (!set->numTuples || (size_t)set->numCols == consumer->batch.rows.slots.count)) {
        add_tuple(consumer, set, &capacity, making);
        making->failed = making->failed || find_row(consumer, false, 0, &making->err) < 0;
    }
    buffer_text(&consumer->batch.warning);
    set->warning = making_text(making, RGMABatch_warning(&consumer->batch));
    if (making->failed && set->numTuples) {
        consumer->next_frame = first_frame;
        consumer->rows_given = first_row;
        consumer->batch.rows.rows = 0;
    }
    consumer->owes_warning = making->failed;
    set->isEndOfResults = consumer->told_end = !making->failed && has_ended(consumer);
}

RGMATupleSet *RGMAConsumer_popWait(RGMAConsumer *consumer, int maxCount, int waitMs,
                                   RGMAException **exception)
{
    struct making making = {0};

    if (!handle_enter(consumer, exception))
        return NULL;
    making.failed = maxCount < 0 && error_set(&making.err, "maxCount may not be negative");

    RGMATupleSet *set = making_array(&making, 1, sizeof *set);
    if (set)
        fill_set(consumer, set, maxCount, waitMs, &making);
    handle_leave(consumer, making.failed, &making.err, exception);
    if (!making.failed)
        return set;
    RGMA_freeTupleSet(set);
    return NULL;
}

RGMATupleSet *RGMAConsumer_pop(RGMAConsumer *consumer, int maxCount, RGMAException **exception)
{
    return RGMAConsumer_popWait(consumer, maxCount, 0, exception);
}

/* None of these waits for a pop in another thread. */
static bool signal_consumer(RGMAConsumer *consumer, const char *operation, struct making *making)
{
    making->failed = consumer ? remote_signal_or_restore(&consumer->subscriber.remote, operation,
                                                         &making->reply, &making->err) < 0
                              : error_set(&making->err, "the consumer is null");
    return !making->failed;
}

void RGMAConsumer_abort(RGMAConsumer *consumer, RGMAException **exception)
{
    struct making making = {0};

    signal_consumer(consumer, "abort", &making);
    making_finish(&making, exception);
}

int RGMAConsumer_hasAborted(RGMAConsumer *consumer, RGMAException **exception)
{
    struct making making = {0};
    bool aborted = signal_consumer(consumer, "hasAborted", &making) &&
                   reply_rows(&making.reply, 1, NO_CELL, &making.err) == 1 &&
                   reply_is_true(making_cell(&making, 1, 0, 0));

    making_finish(&making, exception);
    return aborted;
}

RGMATableDefinition *RGMAConsumer_getColumns(RGMAConsumer *consumer, RGMAException **exception)
{
    struct making making = {0};
    int rows = signal_consumer(consumer, "getColumns", &making)
                   ? reply_rows(&making.reply, 2, 1, &making.err)
                   : -1;

    making.failed = rows < 0;

    RGMATableDefinition *result = making_array(&making, 1, sizeof *result);
    if (result)
        *result =
            (RGMATableDefinition){making_text(&making, ""), NULL, rows,
                                  making_array(&making, (size_t)rows, sizeof *result->column)};
    for (int i = 0; result && !making.failed && i < rows; i++)
        result->column[i] = (RGMAColumnDefinition){
            .name = making_text(&making, making_cell(&making, 2, i, 0)),
            .type = making_column_type(&making, making_cell(&making, 2, i, 1))};
    if (making_finish(&making, exception))
        return result;
    RGMA_freeTableDefinition(result);
    return NULL;
}

void RGMAConsumer_close(RGMAConsumer *consumer, RGMAException **exception)
{
    if (handle_end(consumer, "close", exception))
        free_consumer(consumer);
}

void RGMAConsumer_destroy(RGMAConsumer *consumer, RGMAException **exception)
{
    RGMAConsumer_close(consumer, exception);
}

int RGMABatch_numRows(const RGMABatch *batch)
{
    return (int)(batch->rows.rows - batch->first);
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
    if (row < 0 || row >= RGMABatch_numRows(batch) || (size_t)column >= batch->rows.slots.count)
        return RGMA_null();

    struct value value = batch_value(&batch->rows, (size_t)column, batch->first + (size_t)row);
    return (RGMAValue){(RGMAValueType)value.type, {value.integer}};
}

const char *RGMABatch_warning(const RGMABatch *batch)
{
    return batch->warning.failed ? "a warning was lost for lack of memory" : batch->warning.data;
}

int RGMABatch_isEndOfResults(const RGMABatch *batch)
{
    return batch->last;
}
