/* Puts the sample rows into our server, or into a peer, as fast as each takes them. */
#pragma once

#include "bench/programs/workload.h"

/* Declared here so that the lint needs no DuckDB. Each returns 0 for success. */
int duckdb_open(const char *path, void **database);
int duckdb_connect(void *database, void **connection);
int duckdb_query(void *connection, const char *sql, void *result);
int duckdb_appender_create(void *connection, const char *schema, const char *table,
                           void **appender);
int duckdb_append_int32(void *appender, int32_t value);
int duckdb_append_int64(void *appender, int64_t value);
int duckdb_append_double(void *appender, double value);
int duckdb_append_varchar(void *appender, const char *value);
int duckdb_appender_end_row(void *appender);
int duckdb_appender_close(void *appender);

static inline void load_rgma(RGMAPrimaryProducer *producer, long rows, int batch)
{
    RGMAValue *values = calloc((size_t)batch, COLUMN_COUNT * sizeof *values);

    require(values && rows % batch == 0, "whole batches");
    for (long i = 0; i < rows;) {
        for (RGMAValue *at = values; at < values + (size_t)batch * COLUMN_COUNT;) {
            struct sample row = sample_at(i++);

            *at++ = RGMA_integer(row.id);
            *at++ = RGMA_text(row.host);
            *at++ = RGMA_integer(row.time);
            *at++ = RGMA_text(row.state);
            *at++ = RGMA_integer(row.bytes);
            *at++ = RGMA_integer(row.cpus);
            *at++ = RGMA_real(row.usage);
        }
        MUST(RGMAPrimaryProducer_insertRows(producer, "Sample", batch, COLUMN_COUNT, values,
                                            &exception));
    }
    free(values);
}

/* Returns a connection to a database in memory, which has the empty table. */
static inline void *open_duckdb(void)
{
    void *database, *connection;

    require(!duckdb_open(NULL, &database) && !duckdb_connect(database, &connection) &&
                !duckdb_query(connection, "CREATE TABLE Sample " COLUMNS, NULL),
            "opening DuckDB");
    return connection;
}

/* The appender flushes when it likes, which is its fastest way. */
static inline void load_duckdb(void *connection, long rows)
{
    void *appender;

    require(!duckdb_appender_create(connection, NULL, "Sample", &appender), "an appender");
    for (long i = 0; i < rows; i++) {
        struct sample row = sample_at(i);

        duckdb_append_int64(appender, row.id);
        duckdb_append_varchar(appender, row.host);
        duckdb_append_int64(appender, row.time);
        duckdb_append_varchar(appender, row.state);
        duckdb_append_int64(appender, row.bytes);
        duckdb_append_int32(appender, row.cpus);
        duckdb_append_double(appender, row.usage);
        require(!duckdb_appender_end_row(appender), "appending");
    }
    require(!duckdb_appender_close(appender), "flushing");
}
