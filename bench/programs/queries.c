/* queries duckdb|sqlite ROWS <QUERIES: loads the rows into our server and into the peer. For each
 * line "NAME: SQL" it prints our median milliseconds, the peer's, and the name. */
#include "bench/programs/loading.h"

#include <math.h>
#include <sqlite3.h>

enum { MAX_SAMPLES = 21 };
/* A slow query gets fewer samples. */
#define TIME_PER_QUERY 2.0

struct duckdb_result {
    uint64_t fields[6];
};

uint64_t duckdb_row_count(struct duckdb_result *result);
uint64_t duckdb_column_count(struct duckdb_result *result);
double duckdb_value_double(struct duckdb_result *result, uint64_t column, uint64_t row);
void duckdb_destroy_result(struct duckdb_result *result);

/* The rows and the sum of their numbers show that both gave the same. */
struct outcome {
    double seconds, rows, sum;
};

typedef struct outcome engine(void *connection, const char *sql);

static struct outcome ask_rgma(const char *sql)
{
    int64_t start = clock_monotonic();
    struct outcome outcome = {0};
    RGMAConsumer *consumer;
    const RGMABatch *batch;

    MUST(consumer = RGMAConsumer_query(sql, RGMAQueryType_H, 0, 0, &exception));
    do {
        MUST(batch = RGMAConsumer_popBatch(consumer, 60000, &exception));
        require(!*RGMABatch_warning(batch), "no warning");
        for (int row = 0; row < RGMABatch_numRows(batch); row++, outcome.rows++) {
            for (int column = 0; column < RGMABatch_numColumns(batch); column++) {
                RGMAValue value = RGMABatch_value(batch, row, column);

                outcome.sum += value.type == RGMAValueType_INTEGER ? (double)value.as.integer
                               : value.type == RGMAValueType_REAL  ? value.as.real
                                                                   : 0;
            }
        }
    } while (!RGMABatch_isEndOfResults(batch));
    MUST(RGMAConsumer_close(consumer, &exception));
    outcome.seconds = seconds_since(start);
    return outcome;
}

/* Reading its values is not timed, since these calls are its slowest way. */
static struct outcome ask_duckdb(void *connection, const char *sql)
{
    int64_t start = clock_monotonic();
    struct duckdb_result result;

    require(!duckdb_query(connection, sql, &result), sql);

    struct outcome outcome = {seconds_since(start), (double)duckdb_row_count(&result), 0};
    for (uint64_t row = 0; row < duckdb_row_count(&result); row++)
        for (uint64_t column = 0; column < duckdb_column_count(&result); column++)
            outcome.sum += duckdb_value_double(&result, column, row);
    duckdb_destroy_result(&result);
    return outcome;
}

static struct outcome ask_sqlite(void *connection, const char *sql)
{
    int64_t start = clock_monotonic();
    struct outcome outcome = {0};
    sqlite3_stmt *statement;

    require(sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) == SQLITE_OK, sql);
    for (; sqlite3_step(statement) == SQLITE_ROW; outcome.rows++)
        for (int column = 0; column < sqlite3_column_count(statement); column++)
            if (sqlite3_column_type(statement, column) != SQLITE_TEXT)
                outcome.sum += sqlite3_column_double(statement, column);
    require(sqlite3_finalize(statement) == SQLITE_OK, sql);
    outcome.seconds = seconds_since(start);
    return outcome;
}

static sqlite3 *load_sqlite(long rows)
{
    sqlite3_stmt *insert;
    sqlite3 *db;

    require(!sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) &&
                !sqlite3_exec(db, "CREATE TABLE Sample " COLUMNS "; BEGIN", NULL, NULL, NULL) &&
                !sqlite3_prepare_v2(db, "INSERT INTO Sample VALUES (?, ?, ?, ?, ?, ?, ?)", -1,
                                    &insert, NULL),
            "opening SQLite");
    for (long i = 0; i < rows; i++) {
        struct sample row = sample_at(i);

        sqlite3_bind_int64(insert, 1, row.id);
        sqlite3_bind_text(insert, 2, row.host, -1, SQLITE_STATIC);
        sqlite3_bind_int64(insert, 3, row.time);
        sqlite3_bind_text(insert, 4, row.state, -1, SQLITE_STATIC);
        sqlite3_bind_int64(insert, 5, row.bytes);
        sqlite3_bind_int(insert, 6, row.cpus);
        sqlite3_bind_double(insert, 7, row.usage);
        require(sqlite3_step(insert) == SQLITE_DONE && !sqlite3_reset(insert), "inserting");
    }
    sqlite3_finalize(insert);
    require(!sqlite3_exec(db, "COMMIT", NULL, NULL, NULL), "committing");
    return db;
}

static void race(const char *name, const char *sql, engine *ask_peer, void *connection)
{
    double ours[MAX_SAMPLES], theirs[MAX_SAMPLES];
    int64_t start = clock_monotonic();
    size_t count = 0;

    for (; count < MAX_SAMPLES && (count < 3 || seconds_since(start) < TIME_PER_QUERY); count++) {
        struct outcome our = ask_rgma(sql), their = ask_peer(connection, sql);

        require(our.rows == their.rows && fabs(our.sum - their.sum) <= 1e-9 * fabs(their.sum), sql);
        ours[count] = our.seconds;
        theirs[count] = their.seconds;
    }
    printf("%g %g %s\n", median_of(ours, count) * 1000, median_of(theirs, count) * 1000, name);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage");

    long rows = strtol(argv[2], NULL, 10);
    bool is_duckdb = !strcmp(argv[1], "duckdb");
    RGMAPrimaryProducer *producer = sample_producer();
    void *connection = is_duckdb ? open_duckdb() : load_sqlite(rows);
    char line[1000];

    if (is_duckdb) {
        load_duckdb(connection, rows);
        require(!duckdb_query(connection, "SET integer_division = true", NULL),
                "dividing as SQLite does");
    }
    load_rgma(producer, rows, 10000);
    for (char *sql; (sql = fgets(line, sizeof line, stdin));) {
        const char *name = strsep(&sql, ":");

        require(sql, "a name and a query");
        race(name, sql, is_duckdb ? ask_duckdb : ask_sqlite, connection);
    }
    sample_producer_end(producer, rows);
    return 0;
}
