#include "common/db/database.h"

#include "common/base/map.h"
#include "common/db/sqlite_value.h"

#include <pthread.h>
#include <stdio.h>

enum { MAX_RESULT_COLUMNS = 16 };

struct database {
    pthread_mutex_t lock; /* recursive, for transactions */
    sqlite3 *db;
    struct map statements; /* by the address of their text */
};

static int explain(struct database *database, struct error *err)
{
    return error_temporary(err, "the server's database: %s", sqlite3_errmsg(database->db));
}

static int execute(struct database *database, const char *sql, struct error *err)
{
    return sqlite3_exec(database->db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0
                                                                          : explain(database, err);
}

int database_begin(struct database *database, struct error *err)
{
    pthread_mutex_lock(&database->lock);
    return database_run(database, "BEGIN", NULL, err);
}

int database_end(struct database *database, int status, struct error *err)
{
    if (status < 0 || (status = database_run(database, "COMMIT", NULL, err)) < 0)
        execute(database, "ROLLBACK", &(struct error){0});
    pthread_mutex_unlock(&database->lock);
    return status;
}

int database_take_integer(void *context, const struct cell *row, struct error *err)
{
    (void)err;
    *(int64_t *)context = row[0].value.integer;
    return 0;
}

static int create_tables(struct database *database, struct database_layout layout,
                         struct error *err)
{
    char mark[40];

    snprintf(mark, sizeof mark, "PRAGMA user_version = %d", layout.version);

    bool failed = database_begin(database, err) < 0 || execute(database, layout.tables, err) < 0 ||
                  execute(database, mark, err) < 0;
    return database_end(database, -failed, err);
}

static int set_up(struct database *database, const char *path, struct database_layout layout,
                  struct error *err)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int64_t version = 0;

    if (sqlite3_open_v2(path ? path : ":memory:", &database->db, flags, NULL) != SQLITE_OK)
        return explain(database, err);
    if (database_query(database, "PRAGMA user_version", NULL, database_take_integer, &version,
                       err) < 0)
        return -1;
    if (version > layout.version)
        return error_set(err, "it has format version %lld, and this release reads version %d",
                         (long long)version, layout.version);
    if (execute(database,
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
                err) < 0)
        return -1;
    return version ? 0 : create_tables(database, layout, err);
}

struct database *database_open(const char *path, struct database_layout layout, struct error *err)
{
    struct database *database = malloc(sizeof *database);

    if (!database) {
        error_no_memory(err);
        return NULL;
    }
    *database = (struct database){.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    if (set_up(database, path, layout, err) == 0)
        return database;
    error_add_context(err, "cannot use %s", path ? path : "memory");
    database_close(database);
    return NULL;
}

void database_close(struct database *database)
{
    if (!database)
        return;
    MAP_EACH (sqlite3_stmt *, statement, &database->statements)
        sqlite3_finalize(*statement);
    map_free(&database->statements);
    sqlite3_close(database->db);
    free(database);
}

static int bind_cell(sqlite3_stmt *statement, int number, struct cell cell)
{
    if (cell.bytes)
        return sqlite3_bind_blob64(statement, number, cell.bytes, cell.size, SQLITE_STATIC);
    if (cell.value.type == VALUE_INTEGER)
        return sqlite3_bind_int64(statement, number, cell.value.integer);
    return sqlite3_bind_text(statement, number, cell.value.type ? cell.value.text : NULL, -1,
                             SQLITE_STATIC);
}

static void read_row(sqlite3_stmt *statement, struct cell *row)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        row[i] = (struct cell){0};
        if (!value_from_sqlite(sqlite3_column_value(statement, i), &row[i].value)) {
            row[i].bytes = sqlite3_column_blob(statement, i);
            row[i].size = (size_t)sqlite3_column_bytes(statement, i);
        }
    }
}

static int run(struct database *database, sqlite3_stmt *statement, const struct cell *parameters,
               database_visitor *visit, void *context, struct error *err)
{
    struct cell row[MAX_RESULT_COLUMNS] = {0};
    int count = 0, status;

    for (int i = 0; parameters && i < sqlite3_bind_parameter_count(statement); i++)
        if (bind_cell(statement, i + 1, parameters[i]) != SQLITE_OK)
            return explain(database, err);
    for (; (status = sqlite3_step(statement)) == SQLITE_ROW; count++) {
        read_row(statement, row);
        if (visit && visit(context, row, err) < 0)
            return -1;
    }
    return status == SQLITE_DONE ? count : explain(database, err);
}

int database_query(struct database *database, const char *sql, const struct cell *parameters,
                   database_visitor *visit, void *context, struct error *err)
{
    pthread_mutex_lock(&database->lock);
    sqlite3_stmt **statement =
        map_obtain(&database->statements, &sql, sizeof sql, sizeof *statement);
    int status;

    if (!statement) {
        status = error_no_memory(err);
    } else if (!*statement &&
               sqlite3_prepare_v2(database->db, sql, -1, statement, NULL) != SQLITE_OK) {
        status = explain(database, err);
    } else {
        status = run(database, *statement, parameters, visit, context, err);
        sqlite3_reset(*statement);
    }
    pthread_mutex_unlock(&database->lock);
    return status;
}
