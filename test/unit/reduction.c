#include "common/db/reduction.h"
#include "common/db/query.h"
#include "common/db/sqlite_value.h"
#include "common/sql/create.h"
#include "common/sql/quote.h"
#include "common/table/builder.h"
#include "test/support/check.h"
#include "test/support/dice.h"
#include "test/support/random_reduction.h"
#include "test/support/rows.h"

static struct table tables[2];
static struct frame_source sources[2];
static sqlite3 *judge;
static struct buffer warnings;

static const struct table *find_table(struct catalog *, const char *, const char *name)
{
    return !strcmp(name, "a") ? &tables[0] : !strcmp(name, "b") ? &tables[1] : NULL;
}

static struct source *open_table(struct catalog *, const struct table *table,
                                 const struct condition *, struct error *)
{
    return &sources[table - tables].source;
}

static void take_warning(struct catalog *, const char *warning)
{
    buffer_append_text(&warnings, warning);
}

static struct catalog catalog = {.find = find_table, .open = open_table, .warn = take_warning};

static void execute(const char *sql)
{
    if (sqlite3_exec(judge, sql, NULL, NULL, NULL) != SQLITE_OK)
        STOP("%s: %s", sql, sqlite3_errmsg(judge));
}

/* To SQLite a timestamp is its spelling. */
static void fill_table(size_t which, size_t rows, size_t frame_rows)
{
    struct value row[REDUCED_COLUMN_COUNT];
    struct builder builder = {0};
    struct buffer sql = {0};
    uint64_t style = dice_word();

    buffer_printf(&sql, "DROP TABLE IF EXISTS %s; CREATE TABLE %s " REDUCED_COLUMNS,
                  tables[which].name, tables[which].name);
    memcpy(strstr((char *)buffer_text(&sql), "TIMESTAMP"), "TEXT     ", strlen("TIMESTAMP"));
    execute(sql.data);
    frame_list_free(&sources[which].frames);
    frame_source_init(&sources[which], &tables[which]);
    OK(builder_add_table(&builder, &tables[which], false, &failure));
    for (size_t id = 0; id < rows; id++) {
        random_reduced_row((int64_t)id, style, row);
        OK(builder_add_row(&builder, row, &failure));
        buffer_clear(&sql);
        buffer_printf(&sql, "INSERT INTO %s VALUES (", tables[which].name);
        for (size_t i = 0; i < COUNT_OF(row); i++) {
            sql_append_literal(&sql, row[i]);
            buffer_append_byte(&sql, i + 1 < COUNT_OF(row) ? ',' : ')');
        }
        execute(buffer_text(&sql));
        if (id + 1 < rows && !dice_one_in(frame_rows) && !builder_full(&builder))
            continue;
        OK(frame_list_add(
            &sources[which].frames,
            builder_finish(&builder, (struct frame_label){.table = ""}, dice_below(3), &failure),
            &failure));
        style = dice_word();
    }
    builder_free(&builder);
    buffer_free(&sql);
}

static int set_up(void **)
{
    OK(sql_parse_create("CREATE TABLE a " REDUCED_COLUMNS, &tables[0], &failure));
    OK(sql_parse_create("CREATE TABLE b " REDUCED_COLUMNS, &tables[1], &failure));
    CHECK(sqlite3_open(":memory:", &judge) == SQLITE_OK);
    execute("PRAGMA case_sensitive_like = ON");
    return 0;
}

static int tear_down(void **)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_free(&tables[i]);
        frame_list_free(&sources[i].frames);
    }
    buffer_free(&warnings);
    return sqlite3_close(judge);
}

static bool is_done_in_the_scan(const char *sql)
{
    struct reduction reduction = {0};
    bool is = reduction_plan(&reduction, sql, &catalog, &failure) > 0 &&
              reduction_run(&reduction, &failure) > 0 &&
              !strstr(rows_explained(&catalog, sql), "SQLite,the whole");

    reduction_free(&reduction);
    return is;
}

static void compare_with_sqlite(size_t rows, size_t frame_rows, int rounds)
{
    int in_scan = 0;

    fill_table(0, rows, frame_rows);
    fill_table(1, 30, 5);
    for (int round = 0; round < rounds; round++) {
        bool is_ordered;
        const char *sql = random_reduction(&is_ordered);

        in_scan += is_done_in_the_scan(sql);
        rows_compare(judge, &catalog, sql, !is_ordered);
    }
    if (in_scan < rounds / 3)
        STOP("only %d of %d ran in the scan", in_scan, rounds);
}

TEST(small_frames_give_the_answers_of_sqlite)
{
    compare_with_sqlite(300, 8, dice_start(2500));
}

TEST(larger_frames_give_the_answers_of_sqlite)
{
    compare_with_sqlite(2000, 400, dice_start(500));
}

TEST(several_cores_give_the_answers_of_sqlite)
{
    compare_with_sqlite(40000, 4000, dice_start(40));
}

TEST(an_empty_table_gives_the_answers_of_sqlite)
{
    compare_with_sqlite(0, 1, dice_start(300));
}

TEST(the_usual_shapes_run_in_the_scan)
{
    static const char *const shapes[] = {
        "SELECT count(*) FROM a WHERE s LIKE 'a%' OR NOT k BETWEEN 1 AND 3 AND r IS NULL",
        "SELECT s, k, count(DISTINCT u), sum(n), avg(r), min(t), max(s) FROM a GROUP BY s, k",
        "SELECT id / 100 AS bucket, sum(n * 2 - k) FROM a WHERE n - k > 5 GROUP BY bucket",
        "SELECT strftime('%H:%M', t), avg(r) FROM a GROUP BY 1",
        "SELECT u, count(*) c FROM a GROUP BY u HAVING c > 1 ORDER BY c DESC LIMIT 3",
        "SELECT * FROM a WHERE k IN (1, 2) ORDER BY r - n DESC LIMIT 10",
        "SELECT DISTINCT s FROM a",
        "SELECT * FROM b JOIN (SELECT k, max(n) FROM a GROUP BY k) USING (k)",
    };

    dice_start(0);
    fill_table(0, 100, 20);
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (!is_done_in_the_scan(shapes[i]))
            STOP("%s", shapes[i]);
}

TEST(a_sum_of_reals_keeps_what_rounding_would_lose)
{
    fill_table(0, 3, 100);
    assert_string_equal(
        rows_from_catalog(&catalog,
                          "SELECT sum(CASE WHEN id = 1 THEN 1.0 ELSE (id - 1) * 1e30 END) FROM a",
                          false),
        "1.0;");
}

TEST(a_damaged_frame_costs_only_its_own_rows)
{
    fill_table(0, 1000, 100000);

    struct frame *sound = sources[0].frames.items[0];
    struct frame *damaged = MADE(frame_parse(sound->bytes, sound->size, &failure));
    damaged->columns[0].payload_size--;
    OK(frame_list_add(&sources[0].frames, damaged, &failure));
    assert_string_equal(rows_from_catalog(&catalog, "SELECT count(*), sum(id) FROM a", false),
                        "1000,499500;");
    assert_contains(buffer_text(&warnings), "some rows were left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_frames_give_the_answers_of_sqlite),
        cmocka_unit_test(larger_frames_give_the_answers_of_sqlite),
        cmocka_unit_test(several_cores_give_the_answers_of_sqlite),
        cmocka_unit_test(an_empty_table_gives_the_answers_of_sqlite),
        cmocka_unit_test(the_usual_shapes_run_in_the_scan),
        cmocka_unit_test(a_sum_of_reals_keeps_what_rounding_would_lose),
        cmocka_unit_test(a_damaged_frame_costs_only_its_own_rows),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
