/* latest_rows KEYS CONNINFO: looks up random keys in our server and in PostgreSQL, in turn, and
 * prints the median microseconds of each. Both must have the table Node, with the keys node0 and so
 * on. */
#include "bench/programs/workload.h"

#include <libpq-fe.h>

enum { LOOKS = 20000, TURN = 500 };

static long ask_rgma(const char *sql)
{
    RGMAConsumer *consumer;
    const RGMABatch *batch;

    MUST(consumer = RGMAConsumer_query(sql, RGMAQueryType_L, 0, 0, &exception));
    MUST(batch = RGMAConsumer_popBatch(consumer, 1000, &exception));
    require(RGMABatch_numRows(batch) == 1 && RGMABatch_isEndOfResults(batch), "one row");

    long number = RGMABatch_value(batch, 0, 1).as.integer;
    MUST(RGMAConsumer_close(consumer, &exception));
    return number;
}

static long ask_postgres(PGconn *connection, const char *sql)
{
    PGresult *result = PQexec(connection, sql);

    require(PQntuples(result) == 1, "one row");

    long number = strtol(PQgetvalue(result, 0, 1), NULL, 10);
    PQclear(result);
    return number;
}

int main(int argc, char **argv)
{
    static double times[2][LOOKS];

    require(argc == 3, "usage");

    long keys = strtol(argv[1], NULL, 10);
    PGconn *connection = PQconnectdb(argv[2]);
    for (long i = 0; i < 2 * LOOKS; i++) {
        long side = i / TURN % 2, key = sample_at(i).bytes % keys;
        char sql[STATEMENT_SIZE];

        snprintf(sql, sizeof sql, "SELECT * FROM Node WHERE Name = 'node%ld'", key);

        int64_t start = clock_monotonic();
        require((side ? ask_postgres(connection, sql) : ask_rgma(sql)) == key, "the right row");
        times[side][i / TURN / 2 * TURN + i % TURN] = seconds_since(start) * 1e6;
    }
    printf("%g %g\n", median_of(times[0], LOOKS), median_of(times[1], LOOKS));
    return 0;
}
