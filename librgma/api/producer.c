#include "common/base/protocol.h"
#include "common/sql/create.h"
#include "common/sql/token.h"
#include "librgma/api/exception.h"
#include "librgma/publisher.h"

/* The public handle is the publisher itself. */
static struct publisher *publisher_of(RGMAPrimaryProducer *producer)
{
    return (struct publisher *)producer;
}

RGMAPrimaryProducer *RGMAPrimaryProducer_create(RGMAStorageType storageType, char *logicalName,
                                                RGMASupportedQueries supportedQueries,
                                                RGMAException **exception)
{
    struct publisher *publisher = NULL;
    struct error err;

    (void)logicalName; /* memory stores have no name */
    if (storageType != RGMAStorageType_MEMORY)
        error_set(&err, "only RGMAStorageType_MEMORY is supported");
    else if ((unsigned)supportedQueries > RGMASupportedQueries_CHL)
        error_set(&err, "supportedQueries is no RGMASupportedQueries");
    else
        publisher = publisher_create(NULL, supportedQueries & RGMASupportedQueries_CH,
                                     supportedQueries & RGMASupportedQueries_CL, &err);
    exception_report(exception, publisher ? 0 : -1, &err);
    return (RGMAPrimaryProducer *)publisher;
}

static int add_columns(struct builder *builder, const struct reply *reply, struct error *err)
{
    for (size_t row = 0; row + METADATA_COUNT < reply->cells.count / DEFINITION_CELLS; row++) {
        char **cells = &reply->cells.items[row * DEFINITION_CELLS];

        if (!cells[DEFINITION_NAME] || !cells[DEFINITION_TYPE])
            return error_set(err, "the server's reply is not a table's definition");
        if (builder_add_column(builder, cells[DEFINITION_NAME],
                               column_type_named(cells[DEFINITION_TYPE]), err) < 0)
            return -1;
    }
    return 0;
}

static int learn_columns(struct connection *connection, struct outlet *outlet, struct error *err)
{
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];

    if (sql_split_table_name(outlet->table, vdb, name, err) < 0)
        return -1;
    connection_begin(connection, "SchemaServlet", "getTableDefinition");
    connection_add_text(connection, "vdbName", vdb);
    connection_add_text(connection, "tableName", name);
    if (connection_send(connection, NULL, err) == 0 &&
        add_columns(&outlet->builder, connection_reply(connection), err) == 0)
        return 0;
    builder_free(&outlet->builder);
    return -1;
}

void RGMAPrimaryProducer_declareTable(RGMAPrimaryProducer *producer, const char *name,
                                      const char *predicate, int historyRetention,
                                      int latestRetention, RGMAException **exception)
{
    struct publisher *publisher = publisher_of(producer);
    struct outlet *outlet = NULL;
    struct error err;

    if (!publisher || !name || !predicate)
        error_set(&err, "the producer, the name and the predicate may not be null");
    else
        outlet =
            publisher_declare(publisher, name, predicate, historyRetention, latestRetention, &err);

    int status = outlet ? 0 : -1;
    if (outlet && !outlet->builder.columns.count)
        status = learn_columns(publisher_connection(publisher), outlet, &err);
    exception_report(exception, status, &err);
}

static struct value value_for(const struct builder_column *column, const RGMAValue *given)
{
    switch (given->type) {
    case RGMAValueType_INTEGER:
        return column->type == VALUE_REAL ? value_real((double)given->as.integer)
                                          : value_integer(given->as.integer);
    case RGMAValueType_REAL:
        return value_real(given->as.real);
    case RGMAValueType_TEXT:
        return value_text(given->as.text);
    case RGMAValueType_TIMESTAMP:
        return value_timestamp(given->as.integer);
    default:
        return value_null();
    }
}

/* Queues the rows, up to one that does not suit the columns. */
static int queue_rows(struct publisher *publisher, struct outlet *outlet, int count,
                      const RGMAValue *given, struct error *err)
{
    struct builder *builder = &outlet->builder;
    struct value row[FRAME_MAX_COLUMNS];
    int status = 0;

    for (int i = 0; i < count && status == 0; i++) {
        for (size_t column = 0; column < builder->columns.count; column++)
            row[column] = value_for(&builder->columns.items[column], given++);
        if (builder_add_row(builder, row, err) < 0)
            status = error_prefix(err, "row %d", i);
        if ((status < 0 || i + 1 == count || builder_full(builder)) &&
            publisher_seal(publisher, outlet, COMPRESSION_FAST, err) < 0)
            status = -1;
    }
    return status;
}

static int insert_rows(struct publisher *publisher, const char *table, int rows, int columns,
                       const RGMAValue *values, struct error *err)
{
    struct outlet *outlet = publisher_outlet(publisher, table);
    struct error bad_row;

    if (!outlet)
        return error_set(err, "this producer has not declared %s", table);
    if ((size_t)columns != outlet->builder.columns.count || columns > FRAME_MAX_COLUMNS)
        return error_set(err, "table %s has %zu columns, not %d", table,
                         outlet->builder.columns.count, columns);

    int queued = queue_rows(publisher, outlet, rows, values, &bad_row);
    int sent = publisher_send(publisher, err);
    if (sent < 0 && err->kind == ERROR_PERMANENT) {
        publisher_discard(publisher);
    } else if (queued < 0) {
        /* Permanent even for a lack of memory, since a temporary error promises the rows are held.
         */
        return error_set(err, "%s", bad_row.message);
    }
    return sent;
}

void RGMAPrimaryProducer_insertRows(RGMAPrimaryProducer *producer, const char *table, int numRows,
                                    int numColumns, const RGMAValue *values,
                                    RGMAException **exception)
{
    struct publisher *publisher = publisher_of(producer);
    struct error err;

    if (!publisher || !table || numRows < 0 || (numRows && !values)) {
        exception_report(exception, error_set(&err, "the producer, table or rows are missing"),
                         &err);
        return;
    }

    size_t before = publisher_totals(publisher).stored_rows;
    int status = insert_rows(publisher, table, numRows, numColumns, values, &err);
    exception_report_count(exception, status, &err,
                           (int)(publisher_totals(publisher).stored_rows - before));
}

void RGMAPrimaryProducer_close(RGMAPrimaryProducer *producer, RGMAException **exception)
{
    struct publisher *publisher = publisher_of(producer);
    struct error err;
    bool failed = publisher && (publisher_send(publisher, &err) < 0 ||
                                publisher_end(publisher, "close", &err) < 0);

    if (!failed)
        publisher_free(publisher);
    exception_report(exception, failed, &err);
}

void RGMAPrimaryProducer_destroy(RGMAPrimaryProducer *producer, RGMAException **exception)
{
    struct publisher *publisher = publisher_of(producer);
    struct error err;
    int status = publisher ? publisher_end(publisher, "destroy", &err) : 0;

    if (status == 0)
        publisher_free(publisher);
    exception_report(exception, status, &err);
}
