#include "common/base/map.h"
#include "common/base/number.h"
#include "common/db/engine.h"
#include "common/db/sqlite_value.h"

#include <stdio.h>
#include <sys/stat.h>

struct sqlite {
    struct database database;
    sqlite3 *db;
    struct map statements; /* by the address of their text */
    bool must_roll_back;
};

static int explain(struct sqlite *self, struct error *err)
{
    int code = sqlite3_errcode(self->db);

    return error_raise(
        err, code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? ERROR_PERMANENT : ERROR_TEMPORARY,
        "the server's database: %s", sqlite3_errmsg(self->db));
}

static int execute(struct sqlite *self, const char *sql, struct error *err)
{
    return sqlite3_exec(self->db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : explain(self, err);
}

static int create_tables(struct sqlite *self, struct database_layout layout, struct error *err)
{
    char mark[40];

    snprintf(mark, sizeof mark, "PRAGMA user_version = %d", layout.version);

    bool failed = database_begin(&self->database, err) < 0 ||
                  execute(self, layout.tables, err) < 0 || execute(self, mark, err) < 0;
    return database_end(&self->database, -failed, err);
}

static int take_verdict(void *, const struct cell *row, struct error *err)
{
    return row->value.type == VALUE_TEXT && !strcmp(row->value.text, "ok")
               ? 0
               : error_set(err, "it is damaged; put back a copy, or try sqlite3's .recover");
}

/* A larger file would hold up the start; there SQLite finds damage when it reads it. */
static int check_for_damage(struct sqlite *self, const char *path, struct error *err)
{
    struct stat file;

    return path && stat(path, &file) == 0 && (size_t)file.st_size <= 256 * MIB
               ? database_query(&self->database, "PRAGMA integrity_check(1)", NULL, take_verdict,
                                NULL, err)
               : 0;
}

static int set_up(struct sqlite *self, const char *path, struct database_layout layout,
                  struct error *err)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int64_t version = 0;

    if (sqlite3_open_v2(path ? path : ":memory:", &self->db, flags, NULL) != SQLITE_OK)
        return explain(self, err);
    if ((layout.tuning && execute(self, layout.tuning, err) < 0) ||
        database_query(&self->database, "PRAGMA user_version", NULL, database_take_integer,
                       &version, err) < 0)
        return -1;
    if (version > layout.version)
        return error_set(err, "it has format version %lld, and this release reads version %d",
                         (long long)version, layout.version);
    if (check_for_damage(self, path, err) < 0 ||
        execute(self,
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON",
                err) < 0)
        return -1;
    return version ? 0 : create_tables(self, layout, err);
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

/* False if memory ran out. */
static bool read_row(sqlite3_stmt *statement, struct cell *row)
{
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        row[i] = (struct cell){0};
        if (!value_from_sqlite(sqlite3_column_value(statement, i), &row[i].value)) {
            row[i].bytes = sqlite3_column_blob(statement, i);
            row[i].size = (size_t)sqlite3_column_bytes(statement, i);
            if (!row[i].bytes && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM)
                return false;
        }
    }
    return true;
}

static int run(struct sqlite *self, sqlite3_stmt *statement, const struct cell *parameters,
               database_visitor *visit, void *context, struct error *err)
{
    struct cell row[MAX_RESULT_COLUMNS] = {0};
    int count = 0, status;

    for (int i = 0; parameters && i < sqlite3_bind_parameter_count(statement); i++)
        if (bind_cell(statement, i + 1, parameters[i]) != SQLITE_OK)
            return explain(self, err);
    for (; (status = sqlite3_step(statement)) == SQLITE_ROW; count++) {
        if (!read_row(statement, row))
            return error_no_memory(err);
        if (visit && visit(context, row, err) < 0)
            return -1;
    }
    return status == SQLITE_DONE ? count : explain(self, err);
}

/* Until this has succeeded, whatever is written would be acknowledged and never committed. */
static int roll_back(struct sqlite *self, struct error *err)
{
    self->must_roll_back = !sqlite3_get_autocommit(self->db) && execute(self, "ROLLBACK", err) < 0;
    return -self->must_roll_back;
}

static int query(struct database *base, const char *sql, const struct cell *parameters,
                 database_visitor *visit, void *context, struct error *err)
{
    struct sqlite *self = (struct sqlite *)base;

    if (!strcmp(sql, "ROLLBACK"))
        return roll_back(self, err);
    if (self->must_roll_back && roll_back(self, err) < 0)
        return -1;

    sqlite3_stmt **statement = map_obtain(&self->statements, &sql, sizeof sql, sizeof *statement);
    if (!statement)
        return error_no_memory(err);
    if (!*statement && sqlite3_prepare_v2(self->db, sql, -1, statement, NULL) != SQLITE_OK)
        return explain(self, err);

    int status = run(self, *statement, parameters, visit, context, err);
    sqlite3_reset(*statement);
    return status;
}

static void close_file(struct database *base)
{
    struct sqlite *self = (struct sqlite *)base;

    MAP_EACH (sqlite3_stmt *, statement, &self->statements)
        sqlite3_finalize(*statement);
    map_free(&self->statements);
    sqlite3_close(self->db);
}

struct database *database_open(const char *path, struct database_layout layout, struct error *err)
{
    static const struct engine engine = {query, .close = close_file};
    struct sqlite *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct sqlite){.database = {&engine, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}};
    if (set_up(self, path, layout, err) == 0)
        return &self->database;
    error_add_context(err, "cannot use %s", path ? path : "memory");
    database_close(&self->database);
    return NULL;
}
