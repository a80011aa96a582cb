/* What is past a decoder's limit is refused with a reason, soon and in little memory. */
#include "common/base/file.h"
#include "common/base/number.h"
#include "common/base/xml.h"
#include "common/db/query.h"
#include "common/sql/create.h"
#include "common/sql/where.h"
#include "common/table/builder.h"
#include "grm/merge/frame_reader.h"
#include "grm/merge/trace_file.h"
#include "test/support/check.h"

#include <sqlite3.h>
#include <sys/resource.h>
#include <unistd.h>

static struct table table;
static struct frame_source source;
static struct buffer text;

static const char *repeat(const char *start, const char *middle, size_t times, const char *end)
{
    buffer_clear(&text);
    buffer_append_text(&text, start);
    while (times--)
        buffer_append_text(&text, middle);
    buffer_append_text(&text, end);
    return buffer_text(&text);
}

/* Each column is constant. With a `text_size`, its dictionary is one byte that is repeated. */
static struct frame *small_frame(size_t rows, size_t columns, size_t text_size)
{
    struct buffer out = {0}, payload = {0};

    bytes_put_unsigned(&payload, text_size);
    buffer_append(&payload, "\x07\x00", 2);
    frame_begin(&out, (struct frame_label){.table = ""}, rows, columns, (struct frame_patterns){0});
    while (columns--)
        frame_put_column(&out, "c",
                         &(struct frame_column){.type = text_size ? VALUE_TEXT : VALUE_INTEGER,
                                                .length = rows,
                                                .present = rows,
                                                .payload = (const uint8_t *)payload.data,
                                                .payload_size = text_size ? payload.size : 0});

    struct frame *frame = frame_end(&out, &failure);
    buffer_free(&out);
    buffer_free(&payload);
    return frame;
}

TEST(a_small_frame_cannot_stand_for_a_huge_one)
{
    frame_release(MADE(small_frame(BUILDER_ROWS, FRAME_MAX_COLUMNS, 0)));
    assert_null(small_frame(FRAME_MAX_ROWS, 513, 0));
    assert_contains(failure.message, "at most 33554432 values");
    frame_release(MADE(small_frame(1, 2, 64 * MIB)));
    assert_null(small_frame(1, FRAME_MAX_COLUMNS, 64 * MIB));
    assert_contains(failure.message, "at most 128 MB of text");
}

TEST(a_frame_is_limited_in_rows_columns_and_bytes)
{
    size_t size;

    frame_release(MADE(small_frame(FRAME_MAX_ROWS, 1, 0)));
    assert_null(small_frame(FRAME_MAX_ROWS + 1, 1, 0));
    assert_contains(failure.message, "at most 65536 rows");
    failure = (struct error){0};
    assert_null(small_frame(1, FRAME_MAX_COLUMNS + 1, 0));
    assert_contains(failure.message, "and 2000 columns");
    OK(frame_measure(FRAME_MAGIC "\1\0\0\0\4", FRAME_PREFIX_SIZE, &size, &failure));
    assert_int_equal(frame_measure(FRAME_MAGIC "\1\1\0\0\4", FRAME_PREFIX_SIZE, &size, &failure),
                     -1);
    assert_contains(failure.message, "larger than 64 MB");
}

TEST(a_text_in_a_frame_is_shorter_than_8_mb)
{
    for (size_t size = VALUE_MAX_TEXT - 1; size <= VALUE_MAX_TEXT; size++) {
        struct buffer out = {0};
        struct batch batch = {0};

        frame_begin(&out, (struct frame_label){.table = ""}, 1, 1, (struct frame_patterns){0});
        encode_constant(&out, 1, "s", value_text(repeat("", "x", size, "")));

        struct frame *frame = MADE(frame_end(&out, &failure));
        OK(batch_load(&batch, frame, NULL, &failure));
        assert_int_equal(batch_decode_all(&batch, &failure), size < VALUE_MAX_TEXT ? 0 : -1);
        frame_release(frame);
        batch_free(&batch);
        buffer_free(&out);
    }
}

/* Each claims 1 MB, which overlaps the next 131,071. */
TEST(false_starts_of_frames_do_not_hold_up_a_reader)
{
    struct frame_reader reader = {.fd = file_open_scratch(file_temporary_folder(), &failure)};
    struct frame *frame;

    repeat(TRACE_HEADER, "", 0, "");
    while (text.size < 8 * MIB)
        buffer_append(&text, FRAME_MAGIC "\1\0\0\x10", FRAME_PREFIX_SIZE);
    OK(file_write(reader.fd, text.data, text.size, &failure));
    assert_int_equal(frame_reader_next(&reader, false, &frame, &failure), 0);
    frame_reader_rest(&reader);
    close(reader.fd);
}

static const char *predicate_fault(const char *sql)
{
    struct condition *where;
    int status = sql_parse_where(token_at(sql), &table, &where, &failure);

    condition_free(where);
    return status < 0 ? failure.message : "none";
}

TEST(a_predicate_is_limited_in_depth_and_size)
{
    assert_string_equal(predicate_fault(repeat("WHERE", " NOT", 99, " n = 1")), "none");
    assert_contains(predicate_fault(repeat("WHERE", " NOT", 100, " n = 1")), "at most 100 deep");
    assert_contains(predicate_fault(repeat("WHERE ", "(", MIB, "")), "at most 100 deep");
    assert_contains(predicate_fault(repeat("WHERE n IN (", "1,", 8 * MIB, "1)")),
                    "at most 1000000 terms");
    assert_contains(predicate_fault(repeat("WHERE s = '", "x", VALUE_MAX_TEXT, "'")),
                    "shorter than 8 MB");
    assert_string_equal(predicate_fault(repeat("WHERE s LIKE '", "_", 50000, "'")), "none");
    assert_contains(predicate_fault(repeat("WHERE s LIKE '", "_", 50001, "'")),
                    "at most 50000 bytes");
}

static const struct table *find_table(struct catalog *, const char *, const char *name)
{
    return strcmp(name, "t") ? NULL : &table;
}

static struct source *open_table(struct catalog *, const struct table *, const struct condition *,
                                 struct error *)
{
    return &source.source;
}

static const char *select_fault(const char *sql)
{
    struct catalog catalog = {find_table, .open = open_table};
    struct query *query = query_open(sql, &catalog, &failure);
    struct frame *frame = NULL;
    int status = query ? query_next(query, &frame, &failure) : -1;

    frame_release(frame);
    query_close(query);
    return status < 0 ? failure.message : "none";
}

TEST(a_select_is_limited_in_depth_and_size)
{
    const char *too_deep =
        sqlite3_libversion_number() < 3'046'000 ? "stack overflow" : "Recursion limit";
    const struct {
        const char *start, *middle, *end, *reason;
    } cases[] = {
        {"SELECT ", "(", "n FROM t", too_deep},
        {"SELECT sum(", "- ", "n) FROM t", too_deep},
        {"SELECT count(*) FROM t WHERE ", "NOT ", "n", too_deep},
        {"SELECT * FROM ", "(SELECT * FROM ", "t", too_deep},
        {"SELECT sum(n", "+n", ") FROM t", "maximum depth 1000"},
        {"SELECT n", ",n", " FROM t", "too many columns"},
        {"SELECT n FROM t GROUP BY n", ",-n", "", "too many terms"},
        {"SELECT n FROM t ORDER BY n", ",n", " LIMIT 1", "too many terms"},
        {"SELECT 1 FROM t", ",t", "", "too many FROM"},
        {"SELECT 1", " UNION SELECT count(*) FROM t", "", "too many terms"},
        {"SELECT n FROM t WHERE s LIKE '", "%_", "'", "pattern too complex"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(select_fault(repeat(cases[i].start, cases[i].middle,
                                            60 * KIB / strlen(cases[i].middle), cases[i].end)),
                        cases[i].reason);
    assert_contains(select_fault(repeat("SELECT 1", " ", SQL_MAX_SIZE, "")), "at most 1 MB");
    assert_contains(select_fault("SELECT hex(zeroblob(4 << 20))"), "too big");
}

TEST(xml_cannot_stand_for_more_than_it_is)
{
    xml_free(MADE(xml_parse("<!DOCTYPE r><r/>", strlen("<!DOCTYPE r><r/>"), &failure)));
    repeat("<!DOCTYPE r [<!ATTLIST v a CDATA '", "x", MIB, "'>]><r>");
    for (int i = 0; i < 10000; i++)
        buffer_append_text(&text, "<v/>");
    assert_null(xml_parse(text.data, text.size, &failure));
    assert_contains(failure.message, "a DOCTYPE may not define anything");
}

/* The sanitizers need an address space without a limit. */
static int set_up(void **)
{
    struct builder builder = {0};

    setrlimit(RLIMIT_CPU, &(struct rlimit){30, 30});
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__
    setrlimit(RLIMIT_DATA, &(struct rlimit){512 * MIB, 512 * MIB});
#endif
    OK(sql_parse_create("CREATE TABLE t (n BIGINT, s TEXT)", &table, &failure));
    frame_source_init(&source, &table);
    OK(builder_add_table(&builder, &table, false, &failure));
    OK(builder_add_row(&builder, (struct value[]){value_integer(1), value_text("a")}, &failure));
    OK(builder_spill(&builder, true, &source.frames, &failure));
    builder_free(&builder);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_frame_cannot_stand_for_a_huge_one),
        cmocka_unit_test(a_frame_is_limited_in_rows_columns_and_bytes),
        cmocka_unit_test(a_text_in_a_frame_is_shorter_than_8_mb),
        cmocka_unit_test(false_starts_of_frames_do_not_hold_up_a_reader),
        cmocka_unit_test(a_predicate_is_limited_in_depth_and_size),
        cmocka_unit_test(a_select_is_limited_in_depth_and_size),
        cmocka_unit_test(xml_cannot_stand_for_more_than_it_is),
    };

    return cmocka_run_group_tests(tests, set_up, NULL);
}
