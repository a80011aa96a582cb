/* Short ways to use librgma's public API. */
#pragma once

#include "test/support/check.h"

#include <rgma/rgma.h>

/* Tests pass &thrown to each call. */
extern RGMAException *thrown;

#define CALL(call) \
    do { \
        call; \
        if (thrown) \
            STOP("%s: %s", #call, thrown->message); \
    } while (0)

/* Checks, and frees, what the last call threw. */
void expect_thrown(RGMAExceptionType type, const char *part);

void client_create_table(const char *statement);
/* `store` is NULL for memory, "" for a temporary store on disk, or a name. Rows are kept for ten
 * minutes. */
RGMAPrimaryProducer *client_producer_in(const char *store, const char *table,
                                        const char *predicate);
RGMASecondaryProducer *client_secondary(const char *store, const char *table,
                                        const char *predicate);
void client_insert(RGMAPrimaryProducer *producer, const char *statement);
/* A memory producer of all kinds of query, which keeps rows for ten minutes. */
RGMAPrimaryProducer *client_producer(const char *table, const char *predicate);
RGMAConsumer *client_consumer(const char *sql, RGMAQueryType type);

/* Rows as rows.h spells them, sorted: all of a one-time query, or the next `count` of a consumer.
 */
const char *client_ask(const char *sql, RGMAQueryType type);
const char *client_take(RGMAConsumer *consumer, size_t count);
/* The warnings that came with those rows. */
const char *client_warning(void);
/* Asks until the answer is this one, for what a server does in the background. */
void client_await(const char *sql, RGMAQueryType type, const char *rows);
