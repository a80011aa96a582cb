#include "common/base/clock.h"
#include "common/base/number.h"
#include "grid/bank/accounts.h"
#include "grid/farm/echo.h"
#include "grid/space/shelves.h"
#include "test/support/check.h"
#include "test/support/dice.h"

#include <stdio.h>

enum { USERS = 4, METERS = 6 };

struct audit {
    struct accounts copy; /* made from the entries alone */
    int64_t issued;
};

static void replay(void *context, const struct entry *entry)
{
    struct audit *audit = context;
    struct entry copy = *entry;

    copy.subject = MADE(account_obtain(&audit->copy, entry->subject->subject, &failure));
    copy.payee =
        entry->payee ? MADE(account_obtain(&audit->copy, entry->payee->subject, &failure)) : NULL;
    entry_apply(&copy);
    if (entry->payee) {
        CHECK(entry->paid > 0 && entry->allowance + entry->earnings + entry->paid == 0);
        CHECK(!entry->earnings || !entry->subject->allowance);
    } else {
        audit->issued += entry->allowance;
    }
}

static void change_meter(struct accounts *accounts, struct meter *meter, struct account **users,
                         int64_t now)
{
    size_t payer = dice_below(USERS);

    if (meter->is_running && dice_one_in(8)) {
        meter_stop(accounts, meter, now);
    } else if (!meter->is_running) {
        meter_stop(accounts, meter, now);
        *meter = (struct meter){users[payer], users[(payer + 1 + dice_below(USERS - 1)) % USERS],
                                .rate = (int64_t)dice_below(40 * CREDIT)};
        if (meter_fund(accounts, meter) && !dice_one_in(4))
            meter_start(meter, now);
    }
}

TEST(no_balance_goes_below_zero_and_the_entries_explain_each)
{
    struct audit audit = {};
    struct accounts accounts = {10 * SECOND, 600 * SECOND, replay, .context = &audit};
    struct account *users[USERS];
    struct meter meters[METERS];
    int steps = dice_start(20000);

    for (size_t i = 0; i < USERS; i++)
        (users[i] = MADE(account_obtain(&accounts, (char[]){(char)('a' + i), 0}, &failure)))->cap =
            50 * CREDIT;
    for (size_t i = 0; i < METERS; i++)
        meters[i] = (struct meter){users[0], .payee = users[1]};
    for (int64_t now = 0, sum = 0; steps--; now += (int64_t)dice_below(25 * SECOND), sum = 0) {
        if (dice_one_in(50))
            DICE_PICK(users)->cap = (int64_t)dice_below(100 * CREDIT) - 10 * CREDIT;
        accounts_top_up(&accounts, now);
        for (size_t i = 0; i < METERS; i++)
            meter_advance(&accounts, &meters[i], now);
        change_meter(&accounts, &DICE_PICK(meters), users, now);
        for (size_t i = 0; i < USERS; i++) {
            const struct account *user = users[i],
                                 *copy = MADE(account_obtain(&audit.copy, user->subject, &failure));

            CHECK(user->allowance >= 0 && user->earnings >= 0 &&
                  user->reserved <= user->allowance + user->earnings);
            CHECK(copy->allowance == user->allowance && copy->earnings == user->earnings);
            sum += user->allowance + user->earnings;
        }
        assert_int_equal(sum, audit.issued);
    }
    map_free(&accounts.by_subject);
    map_free(&audit.copy.by_subject);
}

TEST(work_pays_for_its_time_and_stops_with_its_credits)
{
    struct audit audit = {};
    struct accounts accounts = {10 * SECOND, 3600 * SECOND, replay, .context = &audit};
    struct meter meter = {MADE(account_obtain(&accounts, "payer", &failure)),
                          MADE(account_obtain(&accounts, "payee", &failure)), .rate = 6 * CREDIT};

    meter.payer->cap = 5 * CREDIT;
    accounts_top_up(&accounts, 0);
    CHECK(meter_fund(&accounts, &meter));
    meter_start(&meter, 0);
    CHECK(meter_advance(&accounts, &meter, 25 * SECOND));
    meter_stop(&accounts, &meter, 25 * SECOND);
    assert_int_equal(meter.payee->earnings, 5 * CREDIT / 2);
    CHECK(meter_fund(&accounts, &meter));
    meter_start(&meter, 25 * SECOND);
    CHECK(!meter_advance(&accounts, &meter, 100 * SECOND));
    accounts_top_up(&accounts, 3599 * SECOND);
    assert_int_equal(meter.payer->allowance, CREDIT / 2);
    accounts_top_up(&accounts, 3600 * SECOND);
    assert_int_equal(meter.payer->allowance, 5 * CREDIT);
    map_free(&accounts.by_subject);
    map_free(&audit.copy.by_subject);
}

static void show(void *shown, const char *bytes, size_t size)
{
    buffer_append(shown, bytes, size);
}

static void start_again(void *shown)
{
    buffer_clear(shown);
}

static void never(void *)
{
    STOP("the output was the same, but started again");
}

TEST(only_the_last_runs_output_counts)
{
    for (int round = dice_start(300); round > 0; round--) {
        static char said[100000];
        bool varies = dice_one_in(2);
        struct buffer shown = {};
        struct echo_listener listener = {show, varies ? start_again : never, &shown};
        struct echo echo = {};
        size_t size = dice_below(dice_one_in(20) ? sizeof said : 100);

        for (int run = (int)dice_below(4); run >= 0; run--) {
            size_t end = run ? dice_below(size + 1) : size;

            said[dice_below(size)] = (char)(varies ? (char)dice_word() : 0);
            echo_rewind(&echo);
            for (size_t at = 0, piece; at < end; at += piece)
                OK(echo_add(&echo, said + at, piece = 1 + dice_below(end - at), listener,
                            &failure));
        }
        OK(echo_end(&echo, listener, &failure));
        CHECK(shown.size == size && (!size || !memcmp(shown.data, said, size)));
        memset(said, 0, size + 1);
        echo_free(&echo);
        buffer_free(&shown);
    }
}

enum { WIDTH = 3, MOST = 60 };

/* A field is a small number, and in a template -1 is a wildcard. */
struct modelled {
    int fields[WIDTH];
    int64_t number, secret, until;
};

static void encode(struct buffer *out, const int *fields)
{
    buffer_clear(out);
    for (int i = 0; i < WIDTH; i++)
        field_append(out, fields[i] < 0 ? rgmagrid_any(RGMAGRID_ANY) : rgmagrid_integer(fields[i]));
}

static size_t oldest_match(const struct modelled *tuples, size_t count, const int *pattern)
{
    for (size_t i = 0; i < count; i++) {
        bool matches = !tuples[i].until;

        for (int k = 0; k < WIDTH; k++)
            matches &= pattern[k] < 0 || pattern[k] == tuples[i].fields[k];
        if (matches)
            return i;
    }
    return count;
}

/* Each request is made twice, as after a lost answer. */
static int ask_twice(struct shelves *shelves, enum packet_type type, struct space_request request,
                     int64_t now, struct buffer *answer)
{
    struct buffer again = {};
    struct asker asker = {"subject", "s", 1, now};

    buffer_clear(answer);
    request.number = now;

    int status = shelves_apply(shelves, asker, type, &request, answer, &failure);
    assert_int_equal(shelves_apply(shelves, asker, type, &request, &again, &failure), status);
    CHECK(again.size == answer->size &&
          (!again.size || !memcmp(again.data, answer->data, again.size)));
    buffer_free(&again);
    return status;
}

TEST(a_space_agrees_with_a_list)
{
    struct modelled tuples[MOST], lease = {};
    struct buffer fields = {}, answer = {};
    struct shelves shelves;
    size_t count = 0;

    OK(shelves_open(&shelves, NULL, "s", (int64_t)GIB, &failure));
    for (int64_t now = 1, end = dice_start(5000); now < end; now++) {
        enum packet_type type =
            DICE_PICK(((enum packet_type[]){PACKET_PUT, PACKET_TAKE, PACKET_TAKE, PACKET_FINISH}));
        struct modelled drawn = {};

        for (int k = 0; k < WIDTH; k++)
            drawn.fields[k] = (int)dice_below(3) - (type == PACKET_TAKE);
        encode(&fields, drawn.fields);

        struct space_request request = {
            .fields = {fields.data, type == PACKET_FINISH ? 0 : fields.size},
            .tuple = lease.number,
            .secret = lease.secret,
            .lease_ms = 1 + (int64_t)dice_below(8)};
        size_t at = type == PACKET_TAKE ? oldest_match(tuples, count, drawn.fields) : 0;
        while (type == PACKET_FINISH && at < count &&
               (!lease.secret || tuples[at].secret != lease.secret))
            at++;
        if (type != PACKET_PUT || count < MOST)
            assert_int_equal(ask_twice(&shelves, type, request, now, &answer),
                             type == PACKET_PUT || at < count);
        if (type == PACKET_PUT && count < MOST) {
            tuples[count++] = drawn;
        } else if (type == PACKET_TAKE && at < count) {
            struct fields tuple;

            CHECK(fields_read(&(struct fields){answer.data, answer.size}, "iib", &tuples[at].number,
                              &tuples[at].secret, &tuple));
            encode(&fields, tuples[at].fields);
            CHECK(tuple.size == fields.size && !memcmp(tuple.at, fields.data, fields.size));
            tuples[at].until = now + request.lease_ms;
            lease = dice_one_in(2) ? tuples[at] : lease;
        } else if (type == PACKET_FINISH && at < count) {
            memmove(&tuples[at], &tuples[at + 1], (--count - at) * sizeof *tuples);
        }
        shelves_expire(&shelves, now);
        for (size_t i = 0; i < count; i++)
            tuples[i].until *= tuples[i].until > now;
        OK(shelves_commit(&shelves, &failure));
        assert_int_equal(shelves.tuples, count);
    }
    shelves_close(&shelves);
    buffer_free(&fields);
    buffer_free(&answer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_balance_goes_below_zero_and_the_entries_explain_each),
        cmocka_unit_test(work_pays_for_its_time_and_stops_with_its_credits),
        cmocka_unit_test(only_the_last_runs_output_counts),
        cmocka_unit_test(a_space_agrees_with_a_list),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
