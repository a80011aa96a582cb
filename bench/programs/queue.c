/* queue rgma|postgres WORKERS PAIRS: each worker puts an item and takes one, so many times, and
 * waits until each is on disk. It prints the pairs a second of them all. */
#include "bench/programs/workload.h"

#include <libpq-fe.h>
#include <rgmagrid.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAYLOAD "some sixty bytes that stand for the description of one task"

static void use_space(long pairs)
{
    struct rgmagrid_space *space = rgmagrid_open("queue", NULL);
    struct rgmagrid_field any[] = {rgmagrid_text("task"), rgmagrid_any(RGMAGRID_ANY),
                                   rgmagrid_any(RGMAGRID_ANY)};
    struct rgmagrid_tuple taken;

    for (long i = 0; i < pairs; i++) {
        struct rgmagrid_field item[] = {rgmagrid_text("task"), rgmagrid_integer(i),
                                        rgmagrid_text(PAYLOAD)};

        require(rgmagrid_put(space, item, 3) == 0, rgmagrid_error(space));
        require(rgmagrid_take(space, any, 3, 0, RGMAGRID_FOR_EVER, &taken) == 1, "an item");
    }
    rgmagrid_close(space);
}

static bool execute(PGconn *connection, const char *statement, int count, const char *const *values)
{
    PGresult *result = PQexecPrepared(connection, statement, count, values, NULL, NULL, 0);
    bool has_row = !strcmp(PQcmdTuples(result), "1");

    require(!*PQresultErrorMessage(result), PQresultErrorMessage(result));
    PQclear(result);
    return has_row;
}

/* A take may find only rows that others have locked, and is then tried again. */
static void use_postgres(long pairs)
{
    PGconn *connection = PQconnectdb("");

    PQclear(PQprepare(connection, "put", "INSERT INTO queue (number, payload) VALUES ($1, $2)", 0,
                      NULL));
    PQclear(PQprepare(
        connection, "take",
        "DELETE FROM queue WHERE id = (SELECT id FROM queue ORDER BY id FOR UPDATE SKIP LOCKED "
        "LIMIT 1) RETURNING number, payload",
        0, NULL));
    for (long i = 0; i < pairs; i++) {
        char number[24];

        snprintf(number, sizeof number, "%ld", i);
        require(execute(connection, "put", 2, (const char *[]){number, PAYLOAD}), "a put");
        while (!execute(connection, "take", 0, NULL))
            continue;
    }
    PQfinish(connection);
}

int main(int argc, char **argv)
{
    require(argc == 4, "usage");

    long workers = strtol(argv[2], NULL, 10), pairs = strtol(argv[3], NULL, 10);
    int64_t start = clock_monotonic();
    for (long i = 0; i < workers; i++) {
        if (fork() == 0) {
            (*argv[1] == 'r' ? use_space : use_postgres)(pairs);
            _exit(0);
        }
    }
    for (int status; wait(&status) > 0;)
        require(status == 0, "a worker");
    printf("%g\n", (double)(workers * pairs) / seconds_since(start));
    return 0;
}
