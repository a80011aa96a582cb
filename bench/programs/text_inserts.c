/* text_inserts rgma|sqlite ROWS BATCH: prints the seconds that so many INSERTs take, in batches. */
#include "bench/programs/workload.h"

#include <sqlite3.h>

static double with_rgma(char **statements, long rows, int batch)
{
    RGMAPrimaryProducer *producer = sample_producer();
    int64_t start = clock_monotonic();

    for (long i = 0; i < rows; i += batch)
        MUST(RGMAPrimaryProducer_insertList(producer, batch, statements + i, 0, &exception));

    double seconds = seconds_since(start);
    sample_producer_end(producer, rows);
    return seconds;
}

static void execute(sqlite3 *database, const char *sql)
{
    require(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK, sql);
}

static double with_sqlite(char **statements, long rows, int batch)
{
    sqlite3 *database;

    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "opening SQLite");
    execute(database, "CREATE TABLE Sample " COLUMNS);

    int64_t start = clock_monotonic();
    for (long i = 0; i < rows; i += batch) {
        execute(database, "BEGIN");
        for (int j = 0; j < batch; j++)
            execute(database, statements[i + j]);
        execute(database, "COMMIT");
    }
    return seconds_since(start);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage");

    long rows = strtol(argv[2], NULL, 10);
    int batch = (int)strtol(argv[3], NULL, 10);
    char **statements = calloc((size_t)rows, sizeof *statements), text[STATEMENT_SIZE];

    require(statements && batch > 0 && rows % batch == 0, "whole batches");
    for (long i = 0; i < rows; i++)
        statements[i] = strdup(sample_statement(i, text));
    printf("%g\n", (strcmp(argv[1], "rgma") ? with_sqlite : with_rgma)(statements, rows, batch));
    free((void *)statements);
    return 0;
}
