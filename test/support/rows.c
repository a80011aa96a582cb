#include "test/support/rows.h"

#include "common/base/number.h"
#include "common/db/query.h"
#include "common/db/sqlite_value.h"
#include "test/support/check.h"

enum { MAX_COLUMNS = 32 };

void rows_add(row_list *rows, const struct value *values, size_t count)
{
    struct buffer line = {0};
    char scratch[VALUE_SPELLING_SIZE];

    for (size_t i = 0; i < count; i++) {
        /* The two zeros are equal, so either may stand for a group. */
        struct value value =
            values[i].type == VALUE_REAL ? value_real(values[i].real + 0.0) : values[i];

        buffer_printf(&line, "%s%c", value.type ? value_spell(value, scratch) : "NULL",
                      i + 1 < count ? ',' : ';');
    }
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

static void add_names(row_list *rows, struct frame *heading)
{
    struct value names[MAX_COLUMNS];

    for (size_t i = 0; i < heading->column_count; i++)
        names[i] = value_text(heading->columns[i].name);
    rows_add(rows, names, heading->column_count);
    frame_release(heading);
}

/* A `thorough` answer starts with the names, and is only the message if the query fails. */
static const char *ask_catalog(struct catalog *catalog, const char *sql, bool sorted, bool thorough)
{
    struct query *query = query_open(sql, catalog, &failure);
    struct value values[MAX_COLUMNS];
    struct batch batch = {0};
    row_list rows = {0};
    int status = query ? 1 : -1;

    if (query && thorough)
        add_names(&rows, MADE(query_heading(query, &failure)));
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
    if (status < 0 && !thorough)
        STOP("%s: %s", sql, failure.message);
    batch_free(&batch);
    query_close(query);

    const char *text = rows_join(&rows, sorted);
    return status < 0 ? failure.message : text;
}

static const char *ask_sqlite(sqlite3 *db, const char *sql, bool sorted, bool thorough)
{
    struct value values[MAX_COLUMNS] = {0};
    sqlite3_stmt *statement;
    row_list rows = {0};

    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        STOP("%s: %s", sql, sqlite3_errmsg(db));
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        values[i] = value_text(sqlite3_column_name(statement, i));
    if (thorough)
        rows_add(&rows, values, (size_t)sqlite3_column_count(statement));
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            CHECK(value_from_sqlite(sqlite3_column_value(statement, i), &values[i]));
        rows_add(&rows, values, (size_t)sqlite3_column_count(statement));
    }

    const char *text = rows_join(&rows, sorted);
    if (sqlite3_finalize(statement) == SQLITE_OK)
        return text;
    if (!thorough)
        STOP("%s: %s", sql, sqlite3_errmsg(db));
    return sqlite3_errmsg(db);
}

const char *rows_from_catalog(struct catalog *catalog, const char *sql, bool sorted)
{
    return ask_catalog(catalog, sql, sorted, false);
}

const char *rows_from_sqlite(sqlite3 *db, const char *sql, bool sorted)
{
    return ask_sqlite(db, sql, sorted, false);
}

const char *rows_explained(struct catalog *catalog, const char *sql)
{
    struct buffer request = {0};

    buffer_printf(&request, "EXPLAIN %s", sql);

    const char *steps = rows_from_catalog(catalog, buffer_text(&request), false);
    buffer_free(&request);
    return steps;
}

void rows_compare(sqlite3 *judge, struct catalog *catalog, const char *sql, bool sorted)
{
    const char *wanted = ask_sqlite(judge, sql, sorted, true),
               *found = ask_catalog(catalog, sql, sorted, true);
    size_t same = 0;

    while (wanted[same] && wanted[same] == found[same])
        same++;
    if (wanted[same] != found[same])
        STOP("%s\nwanted %.200s\nfound  %.200s", sql, wanted + same - MIN(same, 60),
             found + same - MIN(same, 60));
}
