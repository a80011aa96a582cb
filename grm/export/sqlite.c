/* A database with every table of the trace. */
#include "common/sql/quote.h"
#include "grm/export/export.h"
#include "grm/tables/user_table.h"

#include <sqlite3.h>

static int check(sqlite3 *database, int code, struct error *err)
{
    return code == SQLITE_OK || code == SQLITE_DONE
               ? 0
               : error_set(err, "%s", sqlite3_errmsg(database));
}

static sqlite3_stmt *create_table(sqlite3 *database, const struct table *table, struct error *err)
{
    struct buffer create = {0}, insert = {0};
    sqlite3_stmt *statement = NULL;

    buffer_append_text(&create, "CREATE TABLE ");
    sql_append_quoted(&create, '"', table->name);
    buffer_append_text(&insert, "INSERT INTO ");
    sql_append_quoted(&insert, '"', table->name);
    for (size_t i = 0; i < table->columns.count; i++) {
        buffer_append_text(&create, i ? ", " : " (");
        sql_append_quoted(&create, '"', table->columns.items[i].name);
        buffer_printf(&create, " %s", sql_type_name(table->columns.items[i].sql_type));
        buffer_append_text(&insert, i ? ", ?" : " VALUES (?");
    }
    buffer_append_byte(&create, ')');
    buffer_append_byte(&insert, ')');
    if (check(database, sqlite3_exec(database, buffer_text(&create), NULL, NULL, NULL), err) == 0)
        check(database, sqlite3_prepare_v2(database, buffer_text(&insert), -1, &statement, NULL),
              err);
    buffer_free(&create);
    buffer_free(&insert);
    return statement;
}

static int insert_rows(sqlite3_stmt *insert, const struct batch *batch, struct error *err)
{
    for (size_t row = 0; row < batch->rows; row++) {
        for (int i = 1; i <= (int)batch->slots.count; i++) {
            struct value value = batch_value(batch, (size_t)i - 1, row);

            if (value.type == VALUE_INTEGER)
                sqlite3_bind_int64(insert, i, value.integer);
            else if (value.type == VALUE_REAL)
                sqlite3_bind_double(insert, i, value.real);
            else
                sqlite3_bind_text(insert, i, value.type ? value.text : NULL, -1, SQLITE_STATIC);
        }
        if (check(sqlite3_db_handle(insert), sqlite3_step(insert), err) < 0)
            return -1;
        sqlite3_reset(insert);
    }
    return 0;
}

static int copy_table(sqlite3 *database, struct catalog *catalog, const struct table *table,
                      struct error *err)
{
    struct source *source = catalog->open(catalog, table, NULL, err);
    sqlite3_stmt *insert = source ? create_table(database, table, err) : NULL;
    struct cursor *cursor = insert ? source->open(source, err) : NULL;
    struct batch batch = {0};
    int status = cursor ? 1 : -1;
    double rows = 0;

    for (struct frame *frame; status > 0 && (status = cursor->next(cursor, &frame, err)) > 0;) {
        export_progress(table->name, (rows += (double)frame->rows) / (source->rows + 1));
        if (batch_load(&batch, frame, table, err) < 0 || batch_decode_all(&batch, err) < 0)
            status = catalog_pass_over(catalog, err) < 0 ? -1 : 1;
        else if (insert_rows(insert, &batch, err) < 0)
            status = -1;
        frame_release(frame);
    }
    export_progress("", -1);
    batch_free(&batch);
    cursor_close(cursor);
    sqlite3_finalize(insert);
    return status;
}

static int copy_user_tables(sqlite3 *database, struct trace_catalog *catalog, struct error *err)
{
    int status = 0;

    MAP_EACH (const struct name *, definition, &catalog->trace->user_definitions) {
        struct table part = {0};
        size_t known = catalog->user_sources.count;
        const struct table *table =
            status < 0 || user_table_parse((*definition)->text, &part, &(struct error){0}) < 0
                ? NULL
                : catalog->catalog.find(&catalog->catalog, NULL, part.name);

        if (table && catalog->user_sources.count > known)
            status = copy_table(database, &catalog->catalog, table, err);
        table_free(&part);
    }
    return status;
}

int export_sqlite(struct trace *trace, const char *path, struct error *err)
{
    struct trace_catalog catalog;
    sqlite3 *database = NULL;
    int code = sqlite3_open_v2(
        path, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    int status = check(
        database,
        code ? code : sqlite3_exec(database, "PRAGMA journal_mode = OFF; BEGIN", NULL, NULL, NULL),
        err);

    trace_catalog_init(&catalog, trace);
    for (enum grm_table table = 0; status == 0 && table < TABLE_COUNT; table++)
        if (table != TABLE_UserEvent)
            status = copy_table(database, &catalog.catalog, grm_table(table), err);
    if (status == 0 && (status = copy_user_tables(database, &catalog, err)) == 0)
        status = check(database, sqlite3_exec(database, "COMMIT", NULL, NULL, NULL), err);
    sqlite3_close(database);
    trace_catalog_free(&catalog);
    return status;
}
