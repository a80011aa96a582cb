/* Writes traces row by row, and asks them what they mean. */
#include "common/base/file.h"
#include "common/table/builder.h"
#include "grm/analysis/analysis.h"
#include "grm/analysis/trace_catalog.h"
#include "grm/merge/trace_file.h"
#include "test/support/check.h"
#include "test/support/dice.h"
#include "test/support/rows.h"

#include <stdio.h>
#include <unistd.h>

static struct trace_output output;
static struct builder builders[PUBLISHED_TABLE_COUNT];
static struct buffer warnings;

static void seal(enum grm_table table)
{
    struct frame_label label = {.table = grm_table(table)->full_name};
    struct frame *frame =
        MADE(builder_finish(&builders[table], label, COMPRESSION_SMALL, &failure));

    if (frame->rows)
        OK(file_write(output.fd, frame->bytes, frame->size, &failure));
    frame_release(frame);
}

static void put_row(enum grm_table table, struct value *row)
{
    row[0] = value_text("job");
    OK(builder_add_row(&builders[table], row, &failure));
    if (table != TABLE_Event || dice_one_in(10))
        seal(table);
}

static void put_process(int64_t rank, int64_t end)
{
    put_row(TABLE_Process, (struct value[Process_COLUMNS]){
                               [Process_Process] = value_integer(rank),
                               [Process_World] = value_integer(1),
                               [Process_Rank] = value_integer(rank),
                               [Process_Status] = value_text(end == NONE ? "running" : "died"),
                               [Process_EndNs] = value_unless_none(end),
                           });
}

static void begin_trace(int ranks)
{
    OK(trace_output_open(&output, "/dev/null", true, &failure));
    OK(trace_output_begin(&output, &failure));
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        OK(builder_add_table(&builders[table], grm_table(table), false, &failure));
    for (int rank = 0; rank < ranks; rank++)
        put_process(rank, NONE);
}

static void end_trace(void)
{
    seal(TABLE_Event);
    put_row(TABLE_Job, (struct value[Job_COLUMNS]){[Job_EndNs] = value_integer(1)});
    trace_output_unlock(&output);
}

static void discard_trace(void)
{
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        builder_free(&builders[table]);
    close(output.fd);
}

struct details {
    int64_t peer, tag, bytes, request;
};

static const struct details plain = {NONE, NONE, NONE, NONE};

static void put_event(int64_t rank, int64_t time, const char *kind, const char *name,
                      struct details details)
{
    put_row(TABLE_Event,
            (struct value[Event_COLUMNS]){
                [Event_Process] = value_integer(rank),
                [Event_Thread] = value_integer(0),
                [Event_TimeNs] = value_integer(time),
                [Event_Kind] = value_text(kind),
                [Event_Name] = value_text(name),
                [Event_Comm] = value_unless_none(memcmp(&details, &plain, sizeof plain) ? 0 : NONE),
                [Event_Peer] = value_unless_none(details.peer),
                [Event_Tag] = value_unless_none(details.tag),
                [Event_Bytes] = value_unless_none(details.bytes),
                [Event_Request] = value_unless_none(details.request),
            });
}

static void note_warning(const char *warning)
{
    buffer_append_text(&warnings, warning);
}

static const char *ask(const char *sql)
{
    struct trace_catalog catalog;

    buffer_clear(&warnings);
    trace_catalog_init(&catalog, MADE(trace_open(output.path, note_warning, &failure)));

    const char *rows = rows_from_catalog(&catalog.catalog, sql, false);
    trace_catalog_free(&catalog);
    trace_close(catalog.trace);
    return rows;
}

TEST(blocks_nest_and_an_open_one_lasts_until_the_death)
{
    begin_trace(1);
    put_event(0, 5, "end", NULL, plain);
    put_event(0, 10, "begin", "outer", plain);
    put_event(0, 20, "begin", "inner", plain);
    put_event(0, 50, "end", "inner", plain);
    put_process(0, 110);
    end_trace();
    assert_string_equal(
        ask("SELECT Name, Rank, Depth, StartNs, DurationNs, SelfNs, Open FROM Block"),
        "inner,0,1,20,30,30,0;outer,0,0,10,100,70,1;");
    assert_contains(buffer_text(&warnings), "1 end events had no begin");
    assert_string_equal(ask("SELECT DISTINCT Rank FROM Event"), "0;");
    discard_trace();
}

TEST(waiting_is_counted_until_the_other_side_arrives)
{
    begin_trace(2);
    put_event(1, 10, "begin", "MPI_Recv", plain);
    put_event(1, 10, "post", "MPI_Recv", (struct details){0, 3, NONE, NONE});
    put_event(1, 90, "receive", "MPI_Recv", (struct details){0, 3, 8, NONE});
    put_event(1, 90, "end", "MPI_Recv", plain);
    put_event(1, 100, "begin", "MPI_Barrier", (struct details){NONE, NONE, 0, 0});
    put_event(1, 160, "end", "MPI_Barrier", plain);
    put_event(0, 70, "send", NULL, (struct details){1, 3, 8, NONE});
    put_event(0, 75, "send", NULL, (struct details){1, 4, 1, NONE});
    put_event(0, 150, "begin", "MPI_Barrier", (struct details){NONE, NONE, 0, 0});
    put_event(0, 170, "end", "MPI_Barrier", plain);
    end_trace();
    assert_string_equal(
        ask("SELECT Sender, Receiver, Tag, Bytes, SendNs, ReceiveNs, WaitNs FROM Message"),
        "0,1,3,8,70,90,60;0,1,4,1,75,NULL,NULL;");
    assert_string_equal(ask("SELECT Rank, Number, DurationNs, WaitNs FROM Collective"),
                        "1,0,60,50;0,0,20,0;");
    discard_trace();
}

TEST(after_a_loss_messages_stay_unmatched)
{
    begin_trace(2);
    put_event(0, 10, "lost", NULL, plain);
    put_event(0, 20, "send", NULL, (struct details){1, 0, 2, NONE});
    put_event(1, 30, "receive", NULL, (struct details){0, 0, 1, NONE});
    end_trace();
    assert_string_equal(ask("SELECT SendNs, ReceiveNs FROM Message"), "20,NULL;NULL,30;");
    discard_trace();
}

struct posted {
    struct details wanted, got;
};

/* MPI's matching, for one receiver: rank 0. Each message's size is its identity. */
struct model {
    int64_t time, requests;
    ARRAY(struct details) unexpected;
    ARRAY(struct posted) posts;
    row_list truth;
};

#define REMOVE(array, index) \
    memmove(&(array).items[index], &(array).items[(index) + 1], \
            (--(array).count - (index)) * sizeof *(array).items)

static bool matches(struct details wanted, struct details message)
{
    return (wanted.peer == NONE || wanted.peer == message.peer) &&
           (wanted.tag == NONE || wanted.tag == message.tag);
}

static void model_send(struct model *model)
{
    struct details message = {1 + (int64_t)dice_below(2), (int64_t)dice_below(2), ++model->time,
                              NONE};

    put_event(message.peer, model->time, "send", NULL,
              (struct details){0, message.tag, message.bytes, NONE});
    for (size_t i = 0; i < model->posts.count; i++) {
        if (!model->posts.items[i].got.bytes && matches(model->posts.items[i].wanted, message)) {
            model->posts.items[i].got = message;
            return;
        }
    }
    CHECK(ARRAY_PUSH(model->unexpected, message));
}

static void model_post(struct model *model)
{
    struct posted post = {.wanted = {dice_one_in(3) ? NONE : 1 + (int64_t)dice_below(2),
                                     dice_one_in(3) ? NONE : (int64_t)dice_below(2), NONE,
                                     model->requests++}};

    put_event(0, ++model->time, "post", NULL, post.wanted);
    for (size_t i = 0; i < model->unexpected.count && !post.got.bytes; i++) {
        if (matches(post.wanted, model->unexpected.items[i])) {
            post.got = model->unexpected.items[i];
            REMOVE(model->unexpected, i);
        }
    }
    CHECK(ARRAY_PUSH(model->posts, post));
}

static void model_complete(struct model *model, size_t index)
{
    struct posted post = model->posts.items[index];

    REMOVE(model->posts, index);
    post.got.request = post.wanted.request;
    put_event(0, ++model->time, post.got.bytes ? "receive" : "cancel", NULL,
              post.got.bytes ? post.got : post.wanted);
    if (post.got.bytes)
        rows_add(&model->truth,
                 (struct value[]){value_integer(post.got.bytes), value_integer(model->time)}, 2);
}

TEST(receives_are_paired_in_the_order_they_were_posted)
{
    for (int round = dice_start(150); round > 0; round--) {
        struct model model = {0};

        begin_trace(3);
        for (int step = 0; step < 200; step++) {
            size_t choice = dice_below(3);

            if (choice == 0)
                model_send(&model);
            else if (choice == 1 || model.posts.count < 5)
                model_post(&model);
            else
                model_complete(&model, dice_below(model.posts.count));
        }
        while (model.posts.count)
            model_complete(&model, model.posts.count - 1);
        end_trace();

        const char *wanted = rows_join(&model.truth, true);
        assert_string_equal(ask("SELECT Bytes, ReceiveNs FROM Message WHERE ReceiveNs IS NOT NULL "
                                "ORDER BY Bytes || ','"),
                            wanted);
        free(model.posts.items);
        free(model.unexpected.items);
        discard_trace();
    }
}

enum { RANKS = 5 };

static void put_call(int64_t rank, int64_t *clock, const char *name, const char *kind,
                     struct details details, int64_t until)
{
    put_event(rank, *clock, "begin", name, kind ? plain : details);
    if (kind)
        put_event(rank, *clock, kind, name, details);
    *clock = MAX(*clock, until) + 1 + (int64_t)dice_below(3000);
    if (kind && !strcmp(kind, "post"))
        put_event(rank, *clock, "receive", name, details);
    put_event(rank, *clock, "end", name, plain);
    *clock += 1 + (int64_t)dice_below(100);
}

/* Work, transfers that either side may wait for, and collectives that not all wait in. */
static void write_random_job(void)
{
    int64_t clocks[RANKS] = {0}, collectives = 0;

    begin_trace(RANKS);
    for (int step = 0; step < 300; step++) {
        int64_t from = (int64_t)dice_below(RANKS),
                to = (from + 1 + (int64_t)dice_below(RANKS - 1)) % RANKS;
        int64_t sent = clocks[from], last = 0;

        if (dice_one_in(2)) {
            put_call(from, &clocks[from], dice_one_in(2) ? "solve" : "smooth", NULL, plain,
                     sent + (int64_t)dice_below(50000));
        } else if (!dice_one_in(10)) {
            bool blocks = dice_one_in(2);

            put_call(from, &clocks[from], blocks ? "MPI_Send" : "MPI_Isend", "send",
                     (struct details){to, 0, 5000, NONE}, blocks ? clocks[to] : 0);
            put_call(to, &clocks[to], "MPI_Recv", "post", (struct details){from, 0, 5000, NONE},
                     sent);
        } else {
            for (int rank = 0; rank < RANKS; rank++)
                last = MAX(last, clocks[rank]);
            for (int rank = 0; rank < RANKS; rank++)
                put_call(rank, &clocks[rank], "MPI_Reduce", NULL,
                         (struct details){NONE, NONE, 8, collectives}, rank == to ? last : 0);
            collectives++;
        }
    }
    end_trace();
}

static const char *waits_in_order(enum merge_order order)
{
    struct trace_catalog catalog;

    trace_catalog_init(&catalog, MADE(trace_open(output.path, note_warning, &failure)));
    catalog.analysis = MADE(analysis_create(catalog.trace, &failure));
    catalog.analysis->replay.merge.order = order;

    const char *rows = rows_from_catalog(
        &catalog.catalog,
        "SELECT Kind, Name, CauseRank, CauseName, Calls, WaitNs FROM Wait UNION ALL "
        "SELECT 'path', Name, Rank, NULL, NULL, PathNs FROM CriticalPath",
        true);
    trace_catalog_free(&catalog);
    trace_close(catalog.trace);
    return rows;
}

TEST(a_merge_by_cause_finds_the_waits_that_one_by_time_does)
{
    for (int round = dice_start(60); round > 0; round--) {
        write_random_job();

        char *wanted = strdup(waits_in_order(MERGE_BY_TIME));
        assert_contains(wanted, "late receiver");
        assert_string_equal(waits_in_order(MERGE_BY_CAUSE), wanted);
        free(wanted);
        discard_trace();
    }
}

static void write_sixty_blocks(void)
{
    begin_trace(2);
    for (int64_t time = 0; time < 120; time++)
        put_event(time / 2 % 2, time, time % 2 ? "end" : "begin", "work", plain);
    end_trace();
}

static long count_blocks(void)
{
    return strtol(ask("SELECT count(*) FROM Block"), NULL, 10);
}

TEST(a_trace_cut_at_any_byte_opens_and_says_so)
{
    long last = 60;

    dice_start(0);
    write_sixty_blocks();
    assert_int_equal(count_blocks(), last);
    assert_string_equal(buffer_text(&warnings), "");
    for (off_t size = lseek(output.fd, 0, SEEK_END) - 1; size >= 0; size--) {
        CHECK(ftruncate(output.fd, size) == 0);

        long count = count_blocks();
        CHECK(count <= last && count > last - 30);
        assert_contains(buffer_text(&warnings), "stops before the end");
        last = count;
    }
    assert_int_equal(last, 0);
    discard_trace();
}

TEST(a_damaged_byte_costs_only_its_frame)
{
    int rounds = dice_start(300);

    write_sixty_blocks();
    for (size_t size = (size_t)lseek(output.fd, 0, SEEK_END); rounds > 0; rounds--) {
        int64_t at = (int64_t)(TRACE_HEADER_SIZE + dice_below(size - TRACE_HEADER_SIZE));
        uint8_t byte;

        OK(file_read_at(output.fd, &byte, 1, at, &failure));
        OK(file_write_at(output.fd, &(uint8_t){byte ^ (1 << dice_below(8))}, 1, at, &failure));
        CHECK(count_blocks() >= 15);
        CHECK(strstr(buffer_text(&warnings), "is damaged") ||
              strstr(warnings.data, "stops before the end"));
        OK(file_write_at(output.fd, &byte, 1, at, &failure));
    }
    discard_trace();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_nest_and_an_open_one_lasts_until_the_death),
        cmocka_unit_test(waiting_is_counted_until_the_other_side_arrives),
        cmocka_unit_test(after_a_loss_messages_stay_unmatched),
        cmocka_unit_test(receives_are_paired_in_the_order_they_were_posted),
        cmocka_unit_test(a_merge_by_cause_finds_the_waits_that_one_by_time_does),
        cmocka_unit_test(a_trace_cut_at_any_byte_opens_and_says_so),
        cmocka_unit_test(a_damaged_byte_costs_only_its_frame),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
