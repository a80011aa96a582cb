#include "common/base/number.h"
#include "librgma/api/handle.h"

/* A longer list goes in several requests. */
#define REQUEST_SIZE (4 * MIB)

static void free_producer(RGMAPrimaryProducer *producer)
{
    publisher_free(&producer->publisher);
    free(producer);
}

RGMAPrimaryProducer *RGMAPrimaryProducer_create(RGMAStorageType storageType, char *logicalName,
                                                RGMASupportedQueries supportedQueries,
                                                RGMAException **exception)
{
    RGMAPrimaryProducer *producer = calloc(1, sizeof *producer);
    struct producer_terms terms = {0};
    struct error err;
    int status = producer
                     ? handle_read_terms(&terms, storageType, logicalName, supportedQueries, &err)
                     : error_no_memory(&err);

    if (status == 0)
        status = publisher_open(&producer->publisher, NULL, terms, &err);
    exception_report(exception, status, &err);
    if (producer && status < 0)
        free_producer(producer);
    return status < 0 ? NULL : producer;
}

void RGMAPrimaryProducer_declareTable(RGMAPrimaryProducer *producer, const char *name,
                                      const char *predicate, int historyRetention,
                                      int latestRetention, RGMAException **exception)
{
    struct error err;

    if (!handle_enter(producer, exception))
        return;

    struct outlet *outlet = publisher_declare(&producer->publisher, name, predicate,
                                              historyRetention, latestRetention, &err);
    if (outlet)
        rows_prepare(&producer->publisher, outlet);
    handle_leave(producer, outlet ? 0 : -1, &err, exception);
}

/* Sends as many as suit one request, and adds those that were stored to *stored. */
static int insert_some(struct remote *remote, int count, char **statements, int retention,
                       int *stored, struct error *err)
{
    struct request request = {.operation = "insert"};
    struct reply reply = {0};
    int sent = 0;

    if (retention)
        request_add_number(&request, "lrpSec", retention);
    if (*stored)
        request_add_number(&request, "preceding", *stored);
    while (sent < count && request.parameters.size < REQUEST_SIZE)
        request_add_text(&request, "insert", statements[sent++]);

    int status = remote_call(remote, request, &reply, err);
    *stored += status < 0 ? (int)reply.completed : sent;
    reply_free(&reply);
    request_free(&request);
    return status;
}

void RGMAPrimaryProducer_insertList(RGMAPrimaryProducer *producer, int numInsertStatements,
                                    char **insertStatements, int latestRetention,
                                    RGMAException **exception)
{
    struct error err;
    int stored = 0;

    if (!handle_enter(producer, exception))
        return;

    /* Typed rows that are still held were published first. */
    int status = numInsertStatements < 0 || (numInsertStatements && !insertStatements)
                     ? error_set(&err, "the statements are missing")
                     : publisher_send(&producer->publisher, &err);
    while (status == 0 && stored < numInsertStatements)
        status = insert_some(&producer->publisher.remote, numInsertStatements - stored,
                             insertStatements + stored, latestRetention, &stored, &err);
    handle_leave(producer, status, &err, exception);
    exception_count(*exception, stored);
}

void RGMAPrimaryProducer_insert(RGMAPrimaryProducer *producer, const char *insertStatement,
                                int latestRetention, RGMAException **exception)
{
    RGMAPrimaryProducer_insertList(producer, 1, (char *[]){(char *)insertStatement},
                                   latestRetention, exception);
}

RGMAResourceEndpoint *RGMAPrimaryProducer_getResourceEndpoint(RGMAPrimaryProducer *producer,
                                                              RGMAException **exception)
{
    return handle_endpoint(producer, exception);
}

void RGMAPrimaryProducer_close(RGMAPrimaryProducer *producer, RGMAException **exception)
{
    struct error err;

    if (producer && publisher_send(&producer->publisher, &err) < 0)
        exception_report(exception, -1, &err);
    else if (handle_end(producer, "close", exception))
        free_producer(producer);
}

void RGMAPrimaryProducer_destroy(RGMAPrimaryProducer *producer, RGMAException **exception)
{
    if (handle_end(producer, "destroy", exception))
        free_producer(producer);
}
