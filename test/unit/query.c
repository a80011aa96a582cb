#include "common/db/query.h"
#include "common/db/filter.h"
#include "common/sql/create.h"
#include "common/table/builder.h"
#include "test/support/check.h"
#include "test/support/dice.h"
#include "test/support/random_sql.h"
#include "test/support/rows.h"

#include <stdio.h>

static struct table tables[2];
static struct frame_source sources[2];
static sqlite3 *judge;

static const struct table *find_table(struct catalog *, const char *, const char *name)
{
    return !strcmp(name, "a") ? &tables[0] : !strcmp(name, "b") ? &tables[1] : NULL;
}

static struct source *open_table(struct catalog *, const struct table *table,
                                 const struct condition *, struct error *)
{
    return &sources[table - tables].source;
}

static struct catalog catalog = {.find = find_table, .open = open_table};

/* Small frames, so that many are settled by their minimum and maximum. */
static void fill_table(size_t which, size_t rows)
{
    struct value row[RANDOM_COLUMN_COUNT];
    struct builder builder = {0};

    frame_source_init(&sources[which], &tables[which]);
    OK(builder_add_table(&builder, &tables[which], false, &failure));
    for (size_t id = 0; id < rows; id++) {
        random_sql_row(judge, tables[which].name, (int64_t)id, row);
        OK(builder_add_row(&builder, row, &failure));
        if (id + 1 == rows || dice_one_in(6))
            OK(frame_list_add(&sources[which].frames,
                              builder_finish(&builder, (struct frame_label){.table = ""},
                                             dice_below(3), &failure),
                              &failure));
    }
    builder_free(&builder);
}

static int set_up(void **)
{
    dice_start(0);
    judge = random_sql_judge(false);
    OK(sql_parse_create("CREATE TABLE a " RANDOM_COLUMNS, &tables[0], &failure));
    OK(sql_parse_create("CREATE TABLE b " RANDOM_COLUMNS, &tables[1], &failure));
    fill_table(0, 120);
    fill_table(1, 40);
    return 0;
}

static int tear_down(void **)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_free(&tables[i]);
        frame_list_free(&sources[i].frames);
    }
    return sqlite3_close(judge);
}

TEST(random_queries_get_the_answers_of_plain_sqlite)
{
    for (int round = dice_start(3000); round > 0; round--)
        rows_compare(judge, &catalog, random_sql_query(), true);
}

TEST(a_column_may_change_its_type_from_row_to_row)
{
    assert_string_equal(rows_from_catalog(&catalog, "VALUES (1), ('a'), (NULL), (0.5), (2)", false),
                        "1;a;NULL;0.5;2;");
}

TEST(only_one_select_is_run)
{
    static const char *const refused[][2] = {
        {"DELETE FROM a", "only SELECT"},
        {"WITH t AS (SELECT 1) DELETE FROM a", ""},
        {"ATTACH 'other.db' AS other", "only SELECT"},
        {"SELECT load_extension('x')", "not authorized"},
        {"SELECT 1; SELECT 2", "one statement at a time"},
        {" -- nothing", "empty"},
        {"SELECT \"mistyped\" FROM a", "no such column: "},
        {"SELECT * FROM c", "no such table: c"},
        {"SELEC 1", "syntax error"},
    };

    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_null(query_open(refused[i][0], &catalog, &failure));
        assert_contains(failure.message, refused[i][1]);
    }
}

TEST(a_continuous_query_refuses_what_needs_more_than_one_row)
{
    static const char *const refused[] = {
        "SELECT count(*) FROM a",       "SELECT max(i) + 1 FROM a WHERE id > 3",
        "SELECT DISTINCT s FROM a",     "SELECT s FROM a GROUP BY s",
        "SELECT * FROM a LIMIT 1",      "SELECT * FROM a ORDER BY id",
        "SELECT * FROM a, b",           "SELECT * FROM a WHERE i IN (SELECT i FROM b)",
        "SELECT sum(i) OVER () FROM a", "SELECT 1",
    };

    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_null(filter_open(refused[i], &catalog, &failure));
        assert_contains(failure.message, "a continuous query");
    }
    filter_close(
        MADE(filter_open("SELECT max(i, 2) FROM a WHERE s = 'GROUP BY'", &catalog, &failure)));
}

TEST(a_continuous_querys_frames_name_their_table_even_from_sqlite)
{
    frame_list rows = {0};

    snprintf(tables[0].full_name, sizeof tables[0].full_name, "default.a");

    struct filter *filter = MADE(filter_open("SELECT hex(i) FROM a", &catalog, &failure));
    OK(filter_frame(filter, sources[0].frames.items[0], &rows, &failure));
    assert_int_equal(rows.count, 1);
    assert_string_equal(rows.items[0]->label.table, "default.a");
    frame_list_free(&rows);
    filter_close(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_queries_get_the_answers_of_plain_sqlite),
        cmocka_unit_test(a_column_may_change_its_type_from_row_to_row),
        cmocka_unit_test(only_one_select_is_run),
        cmocka_unit_test(a_continuous_query_refuses_what_needs_more_than_one_row),
        cmocka_unit_test(a_continuous_querys_frames_name_their_table_even_from_sqlite),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
