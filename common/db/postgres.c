#include "common/db/postgres.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/db/engine.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdio.h>

/* A server that was away a moment ago is not waited for again at once. */
#define RETRY_PAUSE (500 * MILLISECOND)
enum { MAX_PARAMETERS = 12, BYTEA_OID = 17, INT8_OID = 20, INT4_OID = 23 };

struct postgres {
    struct database database;
    struct postgres_settings settings;
    PGconn *connection; /* NULL while it is away */
    int64_t retry_at;
    struct error why_away;
};

static int hang_up(struct postgres *self, const char *why, struct error *err)
{
    error_temporary(&self->why_away, "PostgreSQL cannot be reached: %.*s", (int)strcspn(why, "\n"),
                    why);
    PQfinish(self->connection);
    self->connection = NULL;
    self->retry_at = clock_monotonic() + RETRY_PAUSE;
    *err = self->why_away;
    return -1;
}

/* libpq's own waits have no end, and a frozen server would hold up every caller. */
static int exchange(struct postgres *self, bool wants_result, struct error *err)
{
    for (int unsent;
         (unsent = PQflush(self->connection)) || (wants_result && PQisBusy(self->connection));) {
        struct pollfd socket = {PQsocket(self->connection), POLLIN | (unsent ? POLLOUT : 0), 0};

        if (unsent >= 0 && poll(&socket, 1, (int)(self->settings.patience / MILLISECOND)) == 0)
            return hang_up(self, "it does not answer", err);
        if (unsent < 0 || !PQconsumeInput(self->connection))
            return hang_up(self, PQerrorMessage(self->connection), err);
    }
    return 0;
}

static struct cell cell_at(const PGresult *result, int row, int column)
{
    const char *data = PQgetvalue(result, row, column);
    uint64_t big;
    uint32_t small;

    if (PQgetisnull(result, row, column))
        return (struct cell){0};
    switch (PQftype(result, column)) {
    case BYTEA_OID:
        return (struct cell){.bytes = data, .size = (size_t)PQgetlength(result, row, column)};
    case INT8_OID:
        memcpy(&big, data, sizeof big);
        return (struct cell)INTEGER_CELL(be64toh(big));
    case INT4_OID:
        memcpy(&small, data, sizeof small);
        return (struct cell)INTEGER_CELL((int32_t)be32toh(small));
    default:
        return (struct cell)TEXT_CELL(data);
    }
}

static int visit_rows(const PGresult *result, database_visitor *visit, void *context,
                      struct error *err)
{
    for (int row = 0; visit && row < PQntuples(result); row++) {
        struct cell cells[MAX_RESULT_COLUMNS] = {0};

        for (int column = 0; column < MIN(PQnfields(result), MAX_RESULT_COLUMNS); column++)
            cells[column] = cell_at(result, row, column);
        if (visit(context, cells, err) < 0)
            return -1;
    }
    return PQntuples(result);
}

/* Bad data would be refused again. A standby is left, so that the URI's other hosts are tried. */
static int explain(const PGresult *result, bool *is_standby, struct error *err)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE),
               *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

    *is_standby = state && !strcmp(state, "25006");
    return error_raise(err, state && !strncmp(state, "22", 2) ? ERROR_PERMANENT : ERROR_TEMPORARY,
                       "PostgreSQL: %s", message ? message : "the connection broke");
}

/* Reads a statement's results, up to the start of a COPY. `sent` is what libpq said to it. */
static int finish(struct postgres *self, int sent, database_visitor *visit, void *context,
                  struct error *err)
{
    bool is_standby = false;
    int status = 0;

    for (PGresult *result; sent > 0; PQclear(result)) {
        if (exchange(self, true, err) < 0)
            return -1;
        if (!(result = PQgetResult(self->connection)))
            break;
        if (PQresultStatus(result) == PGRES_COPY_IN) {
            PQclear(result);
            break;
        }
        if (status >= 0)
            status = PQresultStatus(result) == PGRES_COMMAND_OK ||
                             PQresultStatus(result) == PGRES_TUPLES_OK
                         ? visit_rows(result, visit, context, err)
                         : explain(result, &is_standby, err);
    }
    if (sent <= 0 || is_standby || PQstatus(self->connection) != CONNECTION_OK)
        return hang_up(self, is_standby ? "it is a standby" : PQerrorMessage(self->connection),
                       err);
    return status;
}

static void ignore_notice(void *, const char *)
{
}

/* A session that is cut off must not keep its locks, and a commit must be on disk. */
static const char session_settings[] =
    "SET search_path = rgma; SET idle_in_transaction_session_timeout = '10s'; "
    "SELECT set_config('synchronous_commit', 'local', false) "
    "WHERE current_setting('synchronous_commit') = 'off'";

/* The URI's own settings come later, and win. */
static int connect_if_away(struct postgres *self, struct error *err)
{
    static const char *const keys[] = {"connect_timeout",  "target_session_attrs",
                                       "application_name", "client_encoding",
                                       "dbname",           NULL};

    if (self->connection)
        return 0;
    if (clock_monotonic() < self->retry_at) {
        *err = self->why_away;
        return -1;
    }
    self->connection = PQconnectdbParams(
        keys, (const char *[]){"2", "read-write", "rgmad", "UTF8", self->settings.uri, NULL}, true);
    if (PQstatus(self->connection) != CONNECTION_OK || PQsetnonblocking(self->connection, true) < 0)
        return hang_up(self, PQerrorMessage(self->connection), err);
    PQsetNoticeProcessor(self->connection, ignore_notice, NULL);
    if (finish(self, PQsendQuery(self->connection, session_settings), NULL, NULL, err) < 0 ||
        (self->settings.listens &&
         finish(self, PQsendQuery(self->connection, "LISTEN rgma"), NULL, NULL, err) < 0))
        return self->connection ? hang_up(self, err->message, err) : -1;
    return 0;
}

/* ? and ?N become $N. Returns how many there are. */
static int number_parameters(const char *sql, struct buffer *out)
{
    int count = 0;

    for (const char *mark; (mark = strchr(sql, '?'));) {
        char *end;
        int number = (int)strtol(mark + 1, &end, 10);

        count = number ? MAX(count, number) : count + 1;
        buffer_printf(out, "%.*s$%d", (int)(mark - sql), sql, number ? number : count);
        sql = end;
    }
    buffer_append_text(out, sql);
    return count;
}

static int query(struct database *database, const char *sql, const struct cell *parameters,
                 database_visitor *visit, void *context, struct error *err)
{
    struct postgres *self = (struct postgres *)database;
    char scratch[MAX_PARAMETERS][VALUE_SPELLING_SIZE];
    const char *values[MAX_PARAMETERS];
    int sizes[MAX_PARAMETERS], are_binary[MAX_PARAMETERS];
    struct buffer text = {0};

    if (connect_if_away(self, err) < 0)
        return -1;

    int count = parameters ? number_parameters(sql, &text) : 0;
    for (int i = 0; i < MIN(count, MAX_PARAMETERS); i++) {
        are_binary[i] = parameters[i].bytes != NULL;
        values[i] =
            are_binary[i] ? parameters[i].bytes : value_spell(parameters[i].value, scratch[i]);
        sizes[i] = (int)parameters[i].size;
    }
    sql = parameters ? buffer_text(&text) : sql;

    int status = text.failed || count > MAX_PARAMETERS
                     ? error_no_memory(err)
                     : finish(self,
                              PQsendQueryParams(self->connection, sql, count, NULL, values, sizes,
                                                are_binary, true),
                              visit, context, err);
    buffer_free(&text);
    return status;
}

int postgres_copy(struct database *database, const char *sql, copy_source *fill, void *context,
                  struct error *err)
{
    struct postgres *self = (struct postgres *)database;
    struct buffer data = {0};

    pthread_mutex_lock(&database->lock);
    int status = database_run(database, sql, NULL, err), more = 1;

    for (; status >= 0 && more > 0; data.size = 0)
        if ((more = fill(context, &data, err)) >= 0)
            status = data.failed || PQputCopyData(self->connection, data.data, (int)data.size) <= 0
                         ? hang_up(self, "a COPY could not be sent", err)
                         : exchange(self, false, err);
    if (status >= 0)
        status = finish(self, PQputCopyEnd(self->connection, more < 0 ? "bad rows" : NULL), NULL,
                        NULL, more < 0 ? &(struct error){0} : err);
    pthread_mutex_unlock(&database->lock);
    buffer_free(&data);
    return MIN(status, 0);
}

static bool take_notices(PGconn *connection)
{
    bool any = false;

    for (PGnotify *notice; (notice = PQnotifies(connection)); any = true)
        PQfreemem(notice);
    return any;
}

/* One that came with a statement's result has left the socket already. */
bool postgres_await_notice(struct database *database, int64_t patience)
{
    struct postgres *self = (struct postgres *)database;
    struct error err;

    if (connect_if_away(self, &err) < 0) {
        clock_sleep(MIN(patience, RETRY_PAUSE));
        return false;
    }
    if (take_notices(self->connection))
        return true;
    if (poll(&(struct pollfd){PQsocket(self->connection), POLLIN, 0}, 1,
             (int)(patience / MILLISECOND)) <= 0)
        return false;
    if (PQconsumeInput(self->connection))
        take_notices(self->connection);
    else
        hang_up(self, PQerrorMessage(self->connection), &err);
    return true;
}

static void close_connection(struct database *database)
{
    PQfinish(((struct postgres *)database)->connection);
}

static int set_up(struct postgres *self, struct database_layout layout, struct error *err)
{
    struct database *database = &self->database;
    int64_t version = 0;

    if (database_run(database, "SELECT pg_advisory_xact_lock(hashtext('rgma layout'))", NULL, err) <
        0)
        return -1;

    int exists =
        database_run(database, "SELECT 1 WHERE to_regclass('rgma.layout') IS NOT NULL", NULL, err);
    if (exists == 0)
        return finish(self, PQsendQuery(self->connection, layout.tables), NULL, NULL, err) < 0
                   ? -1
                   : database_run(database, "INSERT INTO layout VALUES (?)",
                                  CELLS(INTEGER_CELL(layout.version)), err);
    if (exists < 0 || database_query(database, "SELECT version FROM layout", NULL,
                                     database_take_integer, &version, err) < 0)
        return -1;
    return version <= layout.version
               ? 0
               : error_set(
                     err,
                     "the schema rgma in PostgreSQL has format version %lld, and this release reads version %d",
                     (long long)version, layout.version);
}

struct database *postgres_open(struct postgres_settings settings, struct database_layout layout,
                               struct error *err)
{
    static const struct engine engine = {query, close_connection, .is_postgres = true};
    struct postgres *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self =
        (struct postgres){{&engine, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP}, .settings = settings};
    if (database_end(&self->database,
                     database_begin(&self->database, err) < 0 ? -1 : set_up(self, layout, err),
                     err) == 0)
        return &self->database;
    database_close(&self->database);
    return NULL;
}
