/* The R-GMA client library: publish rows into tables, and query them with SQL.
 *
 * $RGMA_URL names the server. A function that can fail takes an RGMAException ** last: it stores
 * NULL there on success, and otherwise an exception for the caller to free. Use each producer and
 * consumer from one thread at a time. Durations are in seconds unless a name says otherwise. */
#ifndef RGMA_H
#define RGMA_H

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum { RGMAExceptionType_TEMPORARY, RGMAExceptionType_PERMANENT } RGMAExceptionType;

typedef struct {
    RGMAExceptionType type; /* a temporary failure is worth trying again */
    char *message;
    int numSuccessfulOps; /* rows that the failed call did store */
} RGMAException;

void RGMA_freeException(RGMAException *exception);

/* ---- Values ---- */

typedef enum {
    RGMAValueType_NULL,
    RGMAValueType_INTEGER,
    RGMAValueType_REAL,
    RGMAValueType_TEXT,
    RGMAValueType_TIMESTAMP /* microseconds since the Unix epoch, in as.integer */
} RGMAValueType;

typedef struct {
    RGMAValueType type;
    union {
        int64_t integer;
        double real;
        const char *text;
    } as;
} RGMAValue;

static inline RGMAValue RGMA_null(void)
{
    RGMAValue value = {RGMAValueType_NULL, {0}};
    return value;
}

static inline RGMAValue RGMA_integer(int64_t integer)
{
    RGMAValue value = {RGMAValueType_INTEGER, {integer}};
    return value;
}

static inline RGMAValue RGMA_timestamp(int64_t microseconds)
{
    RGMAValue value = {RGMAValueType_TIMESTAMP, {microseconds}};
    return value;
}

static inline RGMAValue RGMA_real(double real)
{
    RGMAValue value = {RGMAValueType_REAL, {0}};
    value.as.real = real;
    return value;
}

static inline RGMAValue RGMA_text(const char *text)
{
    RGMAValue value = {RGMAValueType_TEXT, {0}};
    value.as.text = text;
    return value;
}

/* ---- The schema ---- */

/* Returns 0, also if the very same table exists, or -1. */
int RGMASchema_createTable(const char *vdbName, const char *createTableStatement, int numRules,
                           char **rules, RGMAException **exception);

/* ---- Publishing ---- */

typedef struct RGMAPrimaryProducer_S RGMAPrimaryProducer;

typedef enum { RGMAStorageType_MEMORY, RGMAStorageType_DATABASE } RGMAStorageType;

/* Continuous, history, latest. */
typedef enum {
    RGMASupportedQueries_C,
    RGMASupportedQueries_CH,
    RGMASupportedQueries_CL,
    RGMASupportedQueries_CHL
} RGMASupportedQueries;

RGMAPrimaryProducer *RGMAPrimaryProducer_create(RGMAStorageType storageType, char *logicalName,
                                                RGMASupportedQueries supportedQueries,
                                                RGMAException **exception);

/* `name` is "vdb.table". `predicate` is "", or a WHERE clause that all the rows will meet. */
void RGMAPrimaryProducer_declareTable(RGMAPrimaryProducer *producer, const char *name,
                                      const char *predicate, int historyRetention,
                                      int latestRetention, RGMAException **exception);

/* Publishes `numRows` rows of `numColumns` values each, in the order of the table's columns. They
 * are stored by the time that it returns. After a temporary exception the producer still holds
 * them, and sends them with the next call, which may have no rows: do not give them again. */
void RGMAPrimaryProducer_insertRows(RGMAPrimaryProducer *producer, const char *table, int numRows,
                                    int numColumns, const RGMAValue *values,
                                    RGMAException **exception);

/* A closed producer's rows stay for their retention periods; a destroyed one's go at once. Both
 * free the handle, unless they fail. */
void RGMAPrimaryProducer_close(RGMAPrimaryProducer *producer, RGMAException **exception);
void RGMAPrimaryProducer_destroy(RGMAPrimaryProducer *producer, RGMAException **exception);

/* ---- Querying ---- */

typedef struct RGMAConsumer_S RGMAConsumer;
typedef struct RGMABatch_S RGMABatch;

/* Continuous, history, latest, static. */
typedef enum {
    RGMAQueryType_C,
    RGMAQueryType_H,
    RGMAQueryType_L,
    RGMAQueryType_S,
    RGMAQueryTypeWithInterval_C,
    RGMAQueryTypeWithInterval_H,
    RGMAQueryTypeWithInterval_L
} RGMAQueryType;

typedef struct {
    int resourceId;
    char *url;
} RGMAResourceEndpoint;

/* `interval` is how far back a WithInterval query looks, and 0 for the others. A `timeout` of 0 is
 * none. With no producers listed, the registry finds them. */
RGMAConsumer *RGMAConsumer_create(const char *query, RGMAQueryType queryType, int interval,
                                  int timeout, int numProducers, RGMAResourceEndpoint *producers,
                                  RGMAException **exception);

/* Returns the next rows, after waiting up to `waitMs` for a continuous query to have any. The batch
 * and its text belong to the consumer, and last until its next call. */
const RGMABatch *RGMAConsumer_popBatch(RGMAConsumer *consumer, int waitMs,
                                       RGMAException **exception);

void RGMAConsumer_abort(RGMAConsumer *consumer, RGMAException **exception);
/* Both free the handle, unless they fail. */
void RGMAConsumer_close(RGMAConsumer *consumer, RGMAException **exception);
void RGMAConsumer_destroy(RGMAConsumer *consumer, RGMAException **exception);

int RGMABatch_numRows(const RGMABatch *batch);
int RGMABatch_numColumns(const RGMABatch *batch);
/* These two give NULL outside the batch. */
const char *RGMABatch_columnName(const RGMABatch *batch, int column);
RGMAValue RGMABatch_value(const RGMABatch *batch, int row, int column);
/* Empty if there is none. */
const char *RGMABatch_warning(const RGMABatch *batch);
int RGMABatch_isEndOfResults(const RGMABatch *batch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
