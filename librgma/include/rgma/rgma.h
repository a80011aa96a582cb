/* The R-GMA client library: publish rows into tables, and query them with SQL. It has the whole of
 * R-GMA 6's C API, and additions, which are marked. docs/c-api.md says how it finds its server.
 *
 * A function that can fail takes an RGMAException ** last: it stores NULL there on success, and
 * otherwise an exception for the caller to free. It then returns NULL, or -1 unless it says
 * otherwise. Arguments are copied. Durations are in seconds unless a name says otherwise.
 *
 * Any thread may make any call, but a handle must not be closed while another call is using it. */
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
    int numSuccessfulOps; /* statements or rows that the failed call did store */
} RGMAException;

typedef struct {
    int resourceId;
    char *url;
} RGMAResourceEndpoint;

typedef struct {
    int numStrings;
    char **string;
} RGMAStringList;

/* ---- The schema ---- */

typedef enum {
    RGMAColumnType_INTEGER,
    RGMAColumnType_REAL,
    RGMAColumnType_DOUBLE,
    RGMAColumnType_TIMESTAMP,
    RGMAColumnType_CHAR,
    RGMAColumnType_VARCHAR,
    RGMAColumnType_DATE,
    RGMAColumnType_TIME,
    /* Additions, which only RGMAConsumer_getColumns() gives. */
    RGMAColumnType_BIGINT,
    RGMAColumnType_TEXT,
    RGMAColumnType_EXPRESSION /* each value has a type of its own */
} RGMAColumnType;

typedef struct {
    char *name;
    RGMAColumnType type;
    int size;
    int notNull;
    int primaryKey;
} RGMAColumnDefinition;

typedef struct {
    char *tableName;
    char *viewFor; /* NULL for a table */
    int numColumns;
    RGMAColumnDefinition *column;
} RGMATableDefinition;

typedef struct {
    char *indexName;
    int numCols;
    char **column;
} RGMAIndex;

typedef struct {
    int numIndexes;
    RGMAIndex *index;
} RGMAIndexList;

/* These return 0, also if there was nothing to change. Names here have no "vdb." before them.
 * Rows can be published and read only as the rules allow: "::RW" opens them to every user. */
int RGMASchema_createTable(const char *vdbName, const char *statement, int numRules, char **rules,
                           RGMAException **exception);
int RGMASchema_dropTable(const char *vdbName, const char *tableName, RGMAException **exception);
int RGMASchema_createIndex(const char *vdbName, const char *statement, RGMAException **exception);
int RGMASchema_dropIndex(const char *vdbName, const char *tableName, const char *indexName,
                         RGMAException **exception);
int RGMASchema_createView(const char *vdbName, const char *statement, int numRules, char **rules,
                          RGMAException **exception);
int RGMASchema_dropView(const char *vdbName, const char *viewName, RGMAException **exception);
int RGMASchema_setAuthorizationRules(const char *vdbName, const char *tableName, int numRules,
                                     char **rules, RGMAException **exception);
/* An addition. `tableOrView` is "TABLE" or "VIEW", and `action` is "ADD", "DROP" or "MODIFY".
 * `type` is NULL unless a table's column is added or modified. */
int RGMASchema_alter(const char *vdbName, const char *tableOrView, const char *name,
                     const char *action, const char *column, const char *type,
                     RGMAException **exception);

RGMAStringList *RGMASchema_getAllTables(const char *vdbName, RGMAException **exception);
/* A BIGINT is reported as an INTEGER, and TEXT as a VARCHAR of size 0. */
RGMATableDefinition *RGMASchema_getTableDefinition(const char *vdbName, const char *tableName,
                                                   RGMAException **exception);
RGMAIndexList *RGMASchema_getTableIndexes(const char *vdbName, const char *tableName,
                                          RGMAException **exception);
RGMAStringList *RGMASchema_getAuthorizationRules(const char *vdbName, const char *tableName,
                                                 RGMAException **exception);

/* ---- Typed values: an addition ---- */

typedef enum {
    RGMAValueType_NULL,
    RGMAValueType_INTEGER,
    RGMAValueType_REAL,
    RGMAValueType_TEXT,     /* a DATE or a TIME too */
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

/* __inline__, so that programs in C89 can still include this file. */
static __inline__ RGMAValue RGMA_null(void)
{
    RGMAValue value = {RGMAValueType_NULL, {0}};
    return value;
}

static __inline__ RGMAValue RGMA_integer(int64_t integer)
{
    RGMAValue value = {RGMAValueType_INTEGER, {0}};
    value.as.integer = integer;
    return value;
}

static __inline__ RGMAValue RGMA_timestamp(int64_t microseconds)
{
    RGMAValue value = {RGMAValueType_TIMESTAMP, {0}};
    value.as.integer = microseconds;
    return value;
}

static __inline__ RGMAValue RGMA_real(double real)
{
    RGMAValue value = {RGMAValueType_REAL, {0}};
    value.as.real = real;
    return value;
}

static __inline__ RGMAValue RGMA_text(const char *text)
{
    RGMAValue value = {RGMAValueType_TEXT, {0}};
    value.as.text = text;
    return value;
}

/* ---- Producers ----
 *
 * A table is named "vdb.table", or "table" in the VDB default. A predicate is "", or a WHERE clause
 * that all the producer's rows meet. close and destroy free the handle unless they fail, and
 * accept NULL. */

typedef struct RGMAPrimaryProducer_S RGMAPrimaryProducer;
typedef struct RGMASecondaryProducer_S RGMASecondaryProducer;
typedef struct RGMAOnDemandProducer_S RGMAOnDemandProducer;

/* A DATABASE store with a logical name outlives its producer, and the server. */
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
void RGMAPrimaryProducer_declareTable(RGMAPrimaryProducer *producer, const char *name,
                                      const char *predicate, int historyRetention,
                                      int latestRetention, RGMAException **exception);
/* A `latestRetention` of 0 is the declared one. */
void RGMAPrimaryProducer_insert(RGMAPrimaryProducer *producer, const char *insertStatement,
                                int latestRetention, RGMAException **exception);
/* It stops at the first statement that fails. Those before it stay stored. */
void RGMAPrimaryProducer_insertList(RGMAPrimaryProducer *producer, int numInsertStatements,
                                    char **insertStatements, int latestRetention,
                                    RGMAException **exception);
/* An addition. Publishes `numRows` rows of `numColumns` values each, in the order of the table's
 * columns. They are stored by the time that it returns. After a temporary exception the producer
 * still holds them, and sends them with the next call, which may have no rows: do not give them
 * again. */
void RGMAPrimaryProducer_insertRows(RGMAPrimaryProducer *producer, const char *table, int numRows,
                                    int numColumns, const RGMAValue *values,
                                    RGMAException **exception);
RGMAResourceEndpoint *RGMAPrimaryProducer_getResourceEndpoint(RGMAPrimaryProducer *producer,
                                                              RGMAException **exception);
/* A closed producer's rows can be queried for their retention periods; a destroyed one's cannot. */
void RGMAPrimaryProducer_close(RGMAPrimaryProducer *producer, RGMAException **exception);
void RGMAPrimaryProducer_destroy(RGMAPrimaryProducer *producer, RGMAException **exception);

/* It collects the rows that primary producers publish from the declaration on. */
RGMASecondaryProducer *RGMASecondaryProducer_create(RGMAStorageType storageType, char *logicalName,
                                                    RGMASupportedQueries supportedQueries,
                                                    RGMAException **exception);
void RGMASecondaryProducer_declareTable(RGMASecondaryProducer *producer, const char *name,
                                        const char *predicate, int historyRetention,
                                        RGMAException **exception);
RGMAResourceEndpoint *RGMASecondaryProducer_getResourceEndpoint(RGMASecondaryProducer *producer,
                                                                RGMAException **exception);
/* 0 after a failure. */
int RGMASecondaryProducer_getResourceId(RGMASecondaryProducer *producer, RGMAException **exception);
/* The library does this by itself for as long as the handle is open. */
void RGMASecondaryProducer_showSignOfLife(RGMASecondaryProducer *producer,
                                          RGMAException **exception);
/* 1 if the producer is alive; 0 if it is unknown, or after a failure. */
int RGMASecondaryProducer_staticShowSignOfLife(int resourceId, RGMAException **exception);
void RGMASecondaryProducer_close(RGMASecondaryProducer *producer, RGMAException **exception);
void RGMASecondaryProducer_destroy(RGMASecondaryProducer *producer, RGMAException **exception);

/* The server passes each static query to a handler that listens there. */
RGMAOnDemandProducer *RGMAOnDemandProducer_create(const char *hostName, int port,
                                                  RGMAException **exception);
void RGMAOnDemandProducer_declareTable(RGMAOnDemandProducer *producer, const char *name,
                                       const char *predicate, RGMAException **exception);
RGMAResourceEndpoint *RGMAOnDemandProducer_getResourceEndpoint(RGMAOnDemandProducer *producer,
                                                               RGMAException **exception);
void RGMAOnDemandProducer_close(RGMAOnDemandProducer *producer, RGMAException **exception);
void RGMAOnDemandProducer_destroy(RGMAOnDemandProducer *producer, RGMAException **exception);

/* ---- Consumers ---- */

typedef struct RGMAConsumer_S RGMAConsumer;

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
    char **cols; /* NULL for NULL */
} RGMATuple;

/* To keep a part after the set is freed, set its pointer to NULL, and free() it yourself. */
typedef struct {
    int numTuples;
    int numCols;
    RGMATuple *tuples;
    char *warning; /* empty if there is none */
    int isEndOfResults;
} RGMATupleSet;

/* `interval` is how far back a WithInterval query looks, and 0 for the others. A `timeout` of 0 is
 * none. With no producers listed, the registry finds them. */
RGMAConsumer *RGMAConsumer_create(const char *query, RGMAQueryType queryType, int interval,
                                  int timeout, int numProducers, RGMAResourceEndpoint *producers,
                                  RGMAException **exception);
/* It does not wait for rows. */
RGMATupleSet *RGMAConsumer_pop(RGMAConsumer *consumer, int maxCount, RGMAException **exception);
/* An addition: waits up to `waitMs` for a row, a warning or the end. */
RGMATupleSet *RGMAConsumer_popWait(RGMAConsumer *consumer, int maxCount, int waitMs,
                                   RGMAException **exception);
/* An addition: the names and types of the result's columns. */
RGMATableDefinition *RGMAConsumer_getColumns(RGMAConsumer *consumer, RGMAException **exception);
/* Rows that have come can still be popped. It also ends another thread's wait. */
void RGMAConsumer_abort(RGMAConsumer *consumer, RGMAException **exception);
/* 0 after a failure. */
int RGMAConsumer_hasAborted(RGMAConsumer *consumer, RGMAException **exception);
void RGMAConsumer_close(RGMAConsumer *consumer, RGMAException **exception);
void RGMAConsumer_destroy(RGMAConsumer *consumer, RGMAException **exception);

/* An addition: like create, but it works out the first rows before it returns. A small result then
 * takes one call to the server in all, with its pops and its close. */
RGMAConsumer *RGMAConsumer_query(const char *query, RGMAQueryType queryType, int interval,
                                 int timeout, RGMAException **exception);

/* An addition: typed rows. It waits as popWait does. The batch and its text belong to the
 * consumer, and last until its next pop. */
typedef struct RGMABatch_S RGMABatch;
const RGMABatch *RGMAConsumer_popBatch(RGMAConsumer *consumer, int waitMs,
                                       RGMAException **exception);

int RGMABatch_numRows(const RGMABatch *batch);
int RGMABatch_numColumns(const RGMABatch *batch);
/* These two give NULL outside the batch. */
const char *RGMABatch_columnName(const RGMABatch *batch, int column);
RGMAValue RGMABatch_value(const RGMABatch *batch, int row, int column);
/* Empty if there is none. */
const char *RGMABatch_warning(const RGMABatch *batch);
int RGMABatch_isEndOfResults(const RGMABatch *batch);

/* ---- The registry and the server ---- */

typedef struct {
    RGMAResourceEndpoint *endpoint;
    int isSecondary;
    int isContinuous;
    int isStatic;
    int isHistory;
    int isLatest;
    char *predicate;
    int hrpSec;
} RGMAProducerTableEntry;

typedef struct {
    int numProducerTableEntries;
    RGMAProducerTableEntry *producerTableEntry;
} RGMAProducerTableEntryList;

typedef struct {
    char *logicalName;
    int isHistory;
    int isLatest;
} RGMATupleStore;

typedef struct {
    int numTupleStores;
    RGMATupleStore *tupleStore;
} RGMATupleStoreList;

RGMAProducerTableEntryList *RGMARegistry_getAllProducersForTable(const char *vdbName,
                                                                 const char *tableName,
                                                                 RGMAException **exception);
/* The caller's own named stores. */
RGMATupleStoreList *RGMA_listTupleStores(RGMAException **exception);
void RGMA_dropTupleStore(const char *logicalName, RGMAException **exception);
int RGMA_getTerminationInterval(RGMAException **exception);
/* Release it with free(). */
char *RGMA_getVersion(RGMAException **exception);

/* ---- Releasing results: each accepts NULL ---- */

void RGMA_freeException(RGMAException *exception);
void RGMA_freeResourceEndpoint(RGMAResourceEndpoint *endpoint);
void RGMA_freeEndpoint(RGMAResourceEndpoint *endpoint); /* the same, as R-GMA 6 exported it */
void RGMA_freeStringList(RGMAStringList *list);
void RGMA_freeTupleSet(RGMATupleSet *set);
void RGMA_freeTupleStoreList(RGMATupleStoreList *list);
void RGMA_freeProducerTableEntryList(RGMAProducerTableEntryList *list);
void RGMA_freeIndexList(RGMAIndexList *list);
void RGMA_freeTableDefinition(RGMATableDefinition *definition);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
