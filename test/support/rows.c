#include "test/support/rows.h"

#include "common/db/query.h"
#include "common/db/sqlite_value.h"
#include "test/support/check.h"

enum { MAX_COLUMNS = 32 };

void rows_add(row_list *rows, const struct value *values, size_t count)
{
    struct buffer line = {0};
    char scratch[VALUE_SPELLING_SIZE];

    for (size_t i = 0; i < count; i++)
        buffer_printf(&line, "%s%c", values[i].type ? value_spell(values[i], scratch) : "NULL",
                      i + 1 < count ? ',' : ';');
    buffer_text(&line);
    CHECK(ARRAY_PUSH(*rows, line.data));
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *rows_join(row_list *rows, bool sorted)
{
    static struct buffer texts[2];
    static size_t turn;
    struct buffer *text = &texts[turn++ % 2];

    if (sorted && rows->count)
        qsort(rows->items, rows->count, sizeof *rows->items, compare_lines);
    buffer_clear(text);
    for (size_t i = 0; i < rows->count; i++) {
        buffer_append_text(text, rows->items[i]);
        free(rows->items[i]);
    }
    free(rows->items);
    *rows = (row_list){0};
    return buffer_text(text);
}

const char *rows_from_catalog(struct catalog *catalog, const char *sql, bool sorted)
{
    struct query *query = query_open(sql, catalog, &failure);
    struct value values[MAX_COLUMNS];
    struct batch batch = {0};
    row_list rows = {0};
    int status = query ? 1 : -1;

    for (struct frame *frame; status > 0 && (status = query_next(query, &frame, &failure)) > 0;) {
        OK(batch_load(&batch, frame, NULL, &failure));
        OK(batch_decode_all(&batch, &failure));
        for (size_t row = 0; row < batch.rows; row++) {
            for (size_t i = 0; i < frame->column_count; i++)
                values[i] = batch_value(&batch, i, row);
            rows_add(&rows, values, frame->column_count);
        }
        frame_release(frame);
    }
    if (status < 0)
        STOP("%s: %s", sql, failure.message);
    batch_free(&batch);
    query_close(query);
    return rows_join(&rows, sorted);
}

const char *rows_from_sqlite(sqlite3 *db, const char *sql, bool sorted)
{
    struct value values[MAX_COLUMNS] = {0};
    sqlite3_stmt *statement;
    row_list rows = {0};

    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        STOP("%s: %s", sql, sqlite3_errmsg(db));
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            CHECK(value_from_sqlite(sqlite3_column_value(statement, i), &values[i]));
        rows_add(&rows, values, (size_t)sqlite3_column_count(statement));
    }
    if (sqlite3_finalize(statement) != SQLITE_OK)
        STOP("%s: %s", sql, sqlite3_errmsg(db));
    return rows_join(&rows, sorted);
}
