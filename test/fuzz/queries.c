/* Any statement on sound frames, and sound statements on any frames. */
#include "common/base/clock.h"
#include "common/db/filter.h"
#include "common/db/statement.h"
#include "common/format/printer.h"
#include "common/sql/create.h"
#include "common/sql/insert.h"
#include "common/sql/quote.h"
#include "common/sql/where.h"
#include "common/table/latest.h"
#include "common/table/sieve.h"
#include "common/table/zone.h"
#include "producer/admit.h"
#include "test/fuzz/target.h"

#include <signal.h>

/* A few bytes can stand for many rows, which would only slow the search. */
enum { MAX_QUERIED_ROWS = 2000 };

static struct frame_source source;
static atomic_bool cancelled;

static const struct table *find_table(struct catalog *, const char *, const char *name)
{
    return strcasecmp(name, "t") ? NULL : sample_table();
}

static struct source *open_table(struct catalog *, const struct table *, const struct condition *,
                                 struct error *)
{
    return &source.source;
}

static void ignore_warning(struct catalog *, const char *)
{
}

static struct catalog catalog = {find_table, open_table, ignore_warning, .cancelled = &cancelled};

static void cancel(union sigval)
{
    cancelled = true;
}

/* A statement may well run for ever, but it must end when it is told to. */
static void cancel_soon(void)
{
    static struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = cancel};
    static timer_t timer;

    REQUIRE(timer || timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 300 * MILLISECOND}, NULL);
    cancelled = false;
}

/* Returns the number of rows, or -1. */
static int64_t count_rows(const char *sql, const struct format *format)
{
    struct printer printer = {format, .out = stdout};
    struct query *query = query_open(sql, &catalog, &failure);
    int status = query ? 1 : -1;
    int64_t rows = 0;

    for (struct frame *frame; status > 0 && (status = query_next(query, &frame, &failure)) > 0;) {
        rows += (int64_t)frame->rows;
        status = cancelled || printer_add(&printer, frame, &failure) < 0 ? -1 : 1;
        frame_release(frame);
    }
    printer_finish(&printer, &(struct error){0});
    query_close(query);
    return status < 0 ? -1 : rows;
}

/* The same, with nothing left to the scan that SQLite can do. */
static int64_t count_rows_plainly(const char *sql)
{
    struct statement *statement = statement_open(sql, &catalog, &failure);
    int status = statement ? 1 : -1;
    int64_t rows = 0;

    for (struct frame *frame;
         status > 0 && (status = statement_next(statement, &frame, &failure)) > 0;
         frame_release(frame))
        rows += (int64_t)frame->rows;
    statement_close(statement);
    return status < 0 ? -1 : rows;
}

static void follow(const char *sql)
{
    struct filter *filter = filter_open(sql, &catalog, &failure);
    frame_list found = {0};

    for (size_t i = 0; filter && i < source.frames.count; i++)
        filter_frame(filter, source.frames.items[i], &found, &failure);
    frame_list_free(&found);
    filter_close(filter);
}

static void add_inserted(const char *sql, frame_list *frames)
{
    struct insert insert = {0};
    struct builder builder = {0};
    int status = insert_begin(&insert, sql, &failure) < 0 ||
                         insert_read_columns(&insert, sample_table(), &failure) < 0
                     ? -1
                     : 1;

    REQUIRE(builder_add_table(&builder, sample_table(), true, &failure) == 0);
    while (status > 0 && (status = insert_read_row(&insert, &failure)) >= 0)
        REQUIRE(builder_add_row(&builder, insert.row.items, &failure) == 0);
    REQUIRE(builder_spill(&builder, true, frames, &failure) == 0);
    builder_free(&builder);
    insert_free(&insert);
}

static void parse_definitions(const char *sql)
{
    struct table table = {0};
    struct column_list index = {0}, view = {0};
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];

    sql_parse_create(sql, &table, &failure);
    sql_parse_create_index(sql, &index, &failure);
    sql_parse_create_view(sql, &view, &failure);
    sql_parse_type(sql, &(struct column){0}, &failure);
    sql_split_table_name(sql, vdb, name, &failure);
    table_free(&table);
    free(index.columns.items);
    free(view.columns.items);
}

/* Servers send each other conditions as text, which must mean the same. */
static void parse_predicate(const char *sql)
{
    struct condition *where, *again = NULL;
    struct buffer text = {0};

    if (sql_parse_where(token_at(sql), sample_table(), &where, &failure) < 0 || !where)
        return;
    buffer_append_text(&text, "WHERE ");
    sql_append_condition(&text, sample_table(), where);
    REQUIRE(sql_parse_where(token_at(buffer_text(&text)), sample_table(), &again, &failure) == 0 ||
            strstr(failure.message, "nested"));
    for (size_t i = 0; again && i < source.frames.count; i++) {
        uint8_t chosen[2][MAX_QUERIED_ROWS];
        struct batch batch = {0};

        REQUIRE(batch_load(&batch, source.frames.items[i], sample_table(), &failure) == 0);

        int verdict = condition_apply(where, &batch, chosen[0], &failure);
        REQUIRE(verdict == condition_apply(again, &batch, chosen[1], &failure));
        REQUIRE(verdict != VERDICT_SOME_ROWS || !memcmp(chosen[0], chosen[1], batch.rows));
        batch_free(&batch);
    }
    condition_free(where);
    condition_free(again);
    buffer_free(&text);
}

void fuzz_sql(struct input input)
{
    const char *sql = input.bytes;
    frame_list inserted = {0};

    if (!source.frames.count) {
        frame_source_init(&source, sample_table());
        add_inserted("INSERT INTO t VALUES (1, 5, 0.5, 'up', 'a', '2020-01-02 03:04:05', "
                     "'2020-01-02', '03:04:05'), (2, NULL, -2, '', NULL, '2020-01-02', NULL, NULL),"
                     "(3, 5, NULL, 'Up', 'a', NULL, NULL, NULL)",
                     &source.frames);
        add_inserted("INSERT INTO t (k, n, r, s) VALUES (0, -9223372036854775808, 1e300, 'é'), "
                     "(-7, 9223372036854775807, 0, '12'), (1, 0, 3, NULL)",
                     &source.frames);
        REQUIRE(source.frames.count == 2);
    }
    parse_definitions(sql);
    parse_predicate(sql);
    add_inserted(sql, &inserted);
    frame_list_free(&inserted);
    cancel_soon();
    follow(sql);

    int64_t rows = count_rows(sql, &csv_format), wanted = count_rows_plainly(sql);
    REQUIRE(rows == wanted || rows < 0 || wanted < 0 || strcasestr(sql, "random"));
}

static void check_copy(struct frame *frame, const struct batch *batch)
{
    static uint8_t chosen[FRAME_MAX_ROWS];
    struct frame *copy = frame_select(frame, memset(chosen, 1, frame->rows), &failure);
    struct batch again = {0};

    REQUIRE(copy && batch_load(&again, copy, NULL, &failure) == 0 &&
            batch_decode_all(&again, &failure) == 0);
    for (size_t column = 0; column < frame->column_count; column++) {
        for (size_t row = 0; row < frame->rows; row++) {
            struct value a = batch_value(batch, column, row), b = batch_value(&again, column, row);

            REQUIRE(a.type == b.type &&
                    (a.type == VALUE_TEXT ? !strcmp(a.text, b.text) : a.integer == b.integer));
        }
    }
    batch_free(&again);
    frame_release(copy);
}

/* Does what a server does to a frame. */
static void store(struct frame *frame, struct latest *latest, struct seen *seen)
{
    struct sieve sieve = {sample_table(), .seen = seen};
    struct frame *stamped = admit_stamp(sample_table(), NULL, frame, frame->label,
                                        (struct stamp){1, 1, "server", "client"}, &failure),
                 *passed = NULL, *zone = zone_create(source.frames.items[0]);

    if (stamped && admit_check(sample_table(), stamped, &failure) == 0)
        latest_add(latest, stamped, &failure);
    sieve_frame(&sieve, frame, &passed, &failure);
    zone_widen(zone, frame);
    frame_release(zone);
    frame_release(passed);
    frame_release(stamped);
    sieve_free(&sieve);
}

void fuzz_frame(struct input input)
{
    static const char *const statements[] = {
        "SELECT * FROM t",
        "SELECT s, w, r FROM t WHERE k IN (1, 2, 4) OR s LIKE 'u%' AND NOT r > 0 OR n IS NULL",
        "SELECT k FROM t WHERE s IN ('a', 'up', 'b') AND w < '2021-01-01' OR n NOT IN (5, 6, 9)",
        "SELECT count(*), count(s), min(n), max(r), sum(k), avg(n), total(r), min(s), max(w) FROM t",
        "SELECT s, count(*), sum(n), avg(r), max(v) FROM t GROUP BY s",
        "SELECT k, n, count(DISTINCT s), min(r) FROM t WHERE k * 2 > n % 7 GROUP BY 1, 2",
        "SELECT r, w, sum(n / k), sum(CAST(r AS INTEGER) - k) FROM t GROUP BY 1, 2 ORDER BY 3",
        "SELECT date(w), max(unixepoch(w)), count(*) FROM t GROUP BY 1",
        "SELECT DISTINCT n FROM t ORDER BY 1 DESC LIMIT 3",
        "SELECT * FROM t ORDER BY r DESC, s, w LIMIT 2",
        "SELECT k, s FROM t ORDER BY s, n LIMIT 3 OFFSET 1",
        "SELECT a.k, b.s FROM t a JOIN t b ON a.n = b.n AND a.s = b.s AND a.r < b.r LIMIT 50",
    };
    const struct format *const formats[] = {&grid_format, &csv_format, &json_format};
    struct latest latest = {.table = sample_table()};
    struct seen seen = {0};
    size_t rows = 0;

    input_reseal(input);
    frame_source_init(&source, sample_table());
    frame_parse_all(input.bytes, input.size, &source.frames, &failure);
    for (size_t i = 0; i < source.frames.count; i++) {
        struct frame *frame = source.frames.items[i];
        struct batch batch = {0};

        rows += frame->rows;
        if (batch_load(&batch, frame, NULL, &failure) == 0 &&
            batch_decode_all(&batch, &failure) == 0 && rows <= MAX_QUERIED_ROWS)
            check_copy(frame, &batch);
        if (rows <= MAX_QUERIED_ROWS)
            store(frame, &latest, &seen);
        batch_free(&batch);
    }
    cancel_soon();
    for (size_t i = 0; rows && rows <= MAX_QUERIED_ROWS && i < COUNT_OF(statements); i++)
        count_rows(statements[i], formats[(i + input.size) % COUNT_OF(formats)]);
    latest_free(&latest);
    seen_free(&seen);
    frame_list_free(&source.frames);
}
