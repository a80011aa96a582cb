#include "common/db/statement.h"

#include "common/base/number.h"
#include "common/db/virtual_table.h"
#include "common/sql/select.h"
#include "common/sql/token.h"
#include "common/table/timestamp.h"

#include <math.h>

enum { STEPS_BETWEEN_CHECKS = 10000 };

struct statement {
    struct virtual_tables tables;
    sqlite3_stmt *prepared;
    struct builder builder;
    struct value *row;
    const char *label;
    ARRAY(struct column) origins; /* of no type where a column of the result is an expression */
    enum { ROW_WANTED, ROW_WAITING, ROWS_ENDED } state;
};

static int authorize(void *, int action, const char *, const char *second, const char *,
                     const char *)
{
    if (action == SQLITE_FUNCTION) /* these two deal in machine code and addresses */
        return !sqlite3_stricmp(second, "load_extension") ||
                       !sqlite3_stricmp(second, "fts3_tokenizer")
                   ? SQLITE_DENY
                   : SQLITE_OK;
    return action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE
               ? SQLITE_OK
               : SQLITE_DENY;
}

static int is_cancelled(void *cancelled)
{
    return atomic_load((atomic_bool *)cancelled);
}

/* Gives what is not a timestamp its place by its own text. */
static const char *sortable(const void *text, int *size, char scratch[TIMESTAMP_SPELLING_SIZE])
{
    int64_t microseconds;

    if (*size >= TIMESTAMP_SPELLING_SIZE)
        return text;
    *(char *)mempcpy(scratch, text, (size_t)*size) = '\0';
    if (timestamp_parse(scratch, &microseconds))
        *size = (int)strlen(timestamp_spell(microseconds, scratch));
    return scratch;
}

static int compare_timestamps(void *, int a_size, const void *a, int b_size, const void *b)
{
    char scratch[2][TIMESTAMP_SPELLING_SIZE];

    a = sortable(a, &a_size, scratch[0]);
    b = sortable(b, &b_size, scratch[1]);

    int order = memcmp(a, b, (size_t)MIN(a_size, b_size));
    return order ? order : a_size - b_size;
}

static void raise_to_power(sqlite3_context *result, int, sqlite3_value **operands)
{
    if (sqlite3_value_type(operands[0]) != SQLITE_NULL &&
        sqlite3_value_type(operands[1]) != SQLITE_NULL)
        sqlite3_result_double(
            result, pow(sqlite3_value_double(operands[0]), sqlite3_value_double(operands[1])));
}

static int connect_to_sqlite(struct statement *statement, struct catalog *catalog,
                             struct error *err)
{
    sqlite3 *db;
    int status =
        sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

    statement->tables = (struct virtual_tables){.db = db, .catalog = catalog};
    if (status != SQLITE_OK ||
        sqlite3_create_collation(db, TIMESTAMP_COLLATION, SQLITE_UTF8, NULL, compare_timestamps) !=
            SQLITE_OK ||
        sqlite3_exec(db, "PRAGMA case_sensitive_like = ON", NULL, NULL, NULL) != SQLITE_OK)
        return virtual_tables_explain(&statement->tables, err);
    /* A mistyped name in double quotes must be an error, not a string. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, VALUE_MAX_TEXT - 1);
    if (catalog->cancelled)
        sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_cancelled, catalog->cancelled);
    return 0;
}

static int prepare(struct statement *statement, const char *sql, struct error *err)
{
    sqlite3 *db = statement->tables.db;
    const char *rest;

    if (token_is(token_at(sql), "INSERT UPDATE DELETE REPLACE CREATE DROP ALTER PRAGMA ATTACH "
                                "DETACH VACUUM BEGIN EXPLAIN"))
        return error_set(err, "only SELECT is allowed here");
    sqlite3_set_authorizer(db, authorize, NULL);
    if (sqlite3_prepare_v2(db, sql, -1, &statement->prepared, &rest) != SQLITE_OK)
        return virtual_tables_explain(&statement->tables, err);
    if (!statement->prepared)
        return error_set(err, "the statement is empty");
    if (!sqlite3_stmt_readonly(statement->prepared) || !sqlite3_column_count(statement->prepared))
        return error_set(err, "only SELECT is allowed here");

    struct token after = token_at(rest);
    return token_accept_end(&after) ? 0 : error_set(err, "give one statement at a time");
}

static int add_columns(struct statement *statement, struct error *err)
{
    int count = sqlite3_column_count(statement->prepared);

    if (!(statement->row = calloc((size_t)count, sizeof *statement->row)) ||
        !ARRAY_RESERVE(statement->origins, count))
        return error_no_memory(err);
    for (int i = 0; i < count; i++) {
        const char *name = sqlite3_column_name(statement->prepared, i);
        const char *declared = sqlite3_column_decltype(statement->prepared, i);
        struct token first_word = token_at(declared ? declared : "");
        char type[TABLE_MAX_NAME + 1];

        if (token_accept_name(&first_word, type))
            column_set_type(&statement->origins.items[i], type);
        if (!name)
            return error_no_memory(err);
        if (builder_add_column(&statement->builder, name, VALUE_NULL, err) < 0)
            return -1;
    }
    return 0;
}

static int rewrite_and_prepare(struct statement *statement, struct rewrite *rewrite,
                               const char *sql, struct error *err)
{
    sqlite3 *db = statement->tables.db;

    sql_rewrite(rewrite, sql);

    const char *text = buffer_text(&rewrite->out);
    if (rewrite->uses_power && rewrite->uses_json_arrow)
        return error_set(err,
                         "a statement cannot use both ** and ->>; try pow() or json_extract()");
    if (rewrite->out.failed ||
        (rewrite->uses_power &&
         sqlite3_create_function(db, SQL_POWER_OPERATOR, 2, SQLITE_UTF8, NULL, raise_to_power, NULL,
                                 NULL) != SQLITE_OK))
        return error_no_memory(err);
    if (prepare(statement, text, err) == 0)
        return 0;
    if (sqlite3_error_offset(db) >= 0)
        err->place = rewrite_source(rewrite, (size_t)sqlite3_error_offset(db));
    return sql_locate(sql, err);
}

static int set_up(struct statement *statement, const char *sql, struct catalog *catalog,
                  struct error *err)
{
    struct rewrite rewrite = {.tables = &statement->tables.added};

    if (connect_to_sqlite(statement, catalog, err) < 0 ||
        sql_visit_tables(sql, catalog, virtual_tables_add, &statement->tables, err) < 0)
        return -1;

    int status = rewrite_and_prepare(statement, &rewrite, sql, err);
    rewrite_free(&rewrite);
    return status < 0 ? -1 : add_columns(statement, err);
}

struct statement *statement_open(const char *sql, struct catalog *catalog, struct error *err)
{
    struct statement *statement = calloc(1, sizeof *statement);

    if (!statement)
        error_no_memory(err);
    else if (set_up(statement, sql, catalog, err) == 0)
        return statement;
    statement_close(statement);
    return NULL;
}

static int step(struct statement *statement, struct error *err)
{
    int status = sqlite3_step(statement->prepared);

    statement->state = status == SQLITE_ROW ? ROW_WAITING : ROWS_ENDED;
    if (status != SQLITE_ROW)
        return status == SQLITE_DONE ? 0 : virtual_tables_explain(&statement->tables, err);
    for (size_t i = 0; i < statement->builder.columns.count; i++) {
        struct value *value = &statement->row[i];
        int64_t microseconds;

        if (!value_from_sqlite(sqlite3_column_value(statement->prepared, (int)i), value))
            return error_set(err, "%s is binary, not text or a number; try hex()",
                             statement->builder.columns.items[i].name);
        if (statement->origins.items[i].type == VALUE_TIMESTAMP && value->type == VALUE_TEXT &&
            timestamp_parse(value->text, &microseconds))
            *value = value_timestamp(microseconds);
    }
    return 0;
}

static bool row_suits_columns(const struct statement *statement)
{
    for (size_t i = 0; i < statement->builder.columns.count; i++) {
        enum value_type held = statement->builder.columns.items[i].type;

        if (held && statement->row[i].type && statement->row[i].type != held)
            return false;
    }
    return true;
}

int statement_next(struct statement *statement, struct frame **frame, struct error *err)
{
    struct builder *builder = &statement->builder;

    for (size_t i = 0; i < builder->columns.count; i++)
        builder->columns.items[i].type = VALUE_NULL;
    while (!builder_full(builder)) {
        if (statement->state == ROW_WANTED && step(statement, err) < 0)
            return -1;
        if (statement->state == ROWS_ENDED || !row_suits_columns(statement))
            break;
        if (builder_add_row(builder, statement->row, err) < 0)
            return -1;
        statement->state = ROW_WANTED;
    }
    if (!builder->rows)
        return 0;
    *frame = builder_finish(builder,
                            (struct frame_label){.table = statement->label ? statement->label : ""},
                            COMPRESSION_FAST, err);
    return *frame ? 1 : -1;
}

void statement_restart(struct statement *statement)
{
    sqlite3_reset(statement->prepared);
    virtual_tables_forget(&statement->tables);
    builder_discard(&statement->builder);
    statement->state = ROW_WANTED;
}

void statement_label(struct statement *statement, const char *table)
{
    statement->label = table;
}

struct builder *statement_builder(struct statement *statement)
{
    return &statement->builder;
}

const struct column *statement_origin(const struct statement *statement, size_t column)
{
    return statement->origins.items[column].type ? &statement->origins.items[column] : NULL;
}

void statement_close(struct statement *statement)
{
    if (!statement)
        return;
    sqlite3_finalize(statement->prepared);
    sqlite3_close(statement->tables.db);
    virtual_tables_free(&statement->tables);
    builder_free(&statement->builder);
    free(statement->row);
    free(statement->origins.items);
    free(statement);
}
