/* The table and the rows that the server's benchmarks share. */
#pragma once

#include "common/base/clock.h"
#include "examples/rgma/must.h"

#include <string.h>

#define COLUMNS \
    "(Id BIGINT, Host VARCHAR(40), TimeNs BIGINT, State VARCHAR(10), Bytes BIGINT, Cpus INTEGER, " \
    "Usage DOUBLE)"

enum { COLUMN_COUNT = 7, HOSTS = 200, STATEMENT_SIZE = 256 };

struct sample {
    int64_t id, time, bytes;
    const char *host, *state;
    int cpus;
    double usage;
};

/* All but the id and the time are drawn at random, so that no column is a run. */
static inline struct sample sample_at(int64_t id)
{
    static const char *const states[] = {"idle", "running", "draining", "down"};
    static char hosts[HOSTS][40];
    uint64_t dice = (uint64_t)id * 0x9e3779b97f4a7c15;

    for (int i = 0; !*hosts[HOSTS - 1]; i++)
        snprintf(hosts[i], sizeof hosts[i], "node%03d.example.org", i);
    dice = (dice ^ dice >> 32) * 0x9e3779b97f4a7c15;
    return (struct sample){.id = id,
                           .time = 1800000000 * SECOND + id * 1000 + (int64_t)(dice >> 55),
                           .bytes = (int64_t)(dice >> 20 & 0xfffff),
                           .host = hosts[(dice >> 40 & 0xffff) * HOSTS >> 16],
                           .state = states[dice >> 18 & 3],
                           .cpus = (int)(dice >> 12 & 63),
                           .usage = (double)(dice >> 8 & 0xffff) / 1000};
}

static inline char *sample_statement(int64_t id, char text[STATEMENT_SIZE])
{
    struct sample row = sample_at(id);

    snprintf(text, STATEMENT_SIZE,
             "INSERT INTO Sample (Id, Host, TimeNs, State, Bytes, Cpus, Usage) "
             "VALUES (%ld, '%.40s', %ld, '%s', %ld, %d, %.3f)",
             row.id, row.host, row.time, row.state, row.bytes, row.cpus, row.usage);
    return text;
}

static inline void require(bool held, const char *what)
{
    if (!held) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static inline RGMAPrimaryProducer *sample_producer(void)
{
    RGMAPrimaryProducer *producer;

    MUST(RGMASchema_createTable("default", "CREATE TABLE Sample " COLUMNS, 1, (char *[]){"::RW"},
                                &exception));
    MUST(producer = RGMAPrimaryProducer_create(RGMAStorageType_MEMORY, NULL,
                                               RGMASupportedQueries_CH, &exception));
    MUST(RGMAPrimaryProducer_declareTable(producer, "Sample", "", 600, 600, &exception));
    return producer;
}

/* Checks that the server holds the rows, and frees them for the next run. */
static inline void sample_producer_end(RGMAPrimaryProducer *producer, long rows)
{
    RGMAConsumer *consumer;
    const RGMABatch *batch;

    MUST(consumer = RGMAConsumer_create("SELECT count(*) FROM Sample", RGMAQueryType_H, 0, 0, 0,
                                        NULL, &exception));
    MUST(batch = RGMAConsumer_popBatch(consumer, 60000, &exception));
    require(RGMABatch_value(batch, 0, 0).as.integer == rows, "all the rows are stored");
    MUST(RGMAConsumer_close(consumer, &exception));
    MUST(RGMAPrimaryProducer_destroy(producer, &exception));
}

static inline double seconds_since(int64_t start)
{
    return (double)(clock_monotonic() - start) / SECOND;
}

static inline int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median_of(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_reals);
    return samples[count / 2];
}
