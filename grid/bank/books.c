#include "grid/bank/books.h"

#include "common/base/number.h"

#define LEDGER "grid.Ledger"

static struct request schema_request(const char *operation, const char *table)
{
    struct request request = {"SchemaServlet", operation, .patience = SERVER_PATIENCE};

    request_add_text(&request, "vdbName", "grid");
    request_add_text(&request, "tableName", table);
    return request;
}

/* Only the server's owner can add the rule, and so be the bank or name who is. */
static int claim_table(const struct member *member, const char *table, struct error *err)
{
    struct request get = schema_request("getAuthorizationRules", table),
                   set = schema_request("setAuthorizationRules", table);
    struct buffer own = {};
    struct reply reply = {};
    bool has_rule = false;
    int status = request_send(&get, member->site, -1, &reply, err);

    member_spell(&own, ":[DN] = ?:RW", member->subject);
    for (size_t i = 0; status == 0 && i < reply.cells.count; i++) {
        has_rule |= reply.cells.items[i] && !strcmp(reply.cells.items[i], buffer_text(&own));
        request_add_text(&set, "tableAuthz", reply.cells.items[i]);
    }
    request_add_text(&set, "tableAuthz", buffer_text(&own));
    if (status == 0 && !has_rule &&
        (status = request_send(&set, member->site, -1, &reply, err)) < 0)
        error_add_context(err, "the bank is for the server's owner to run");
    request_free(&get);
    request_free(&set);
    reply_free(&reply);
    buffer_free(&own);
    return status;
}

/* The server would keep a dead bank's producer, and with it the store, for a quarter of an hour. It
 * refuses for one that is another's, or another server's. */
static int close_old_producers(const struct member *member, struct error *err)
{
    enum { CELLS_OF_A_PRODUCER = 7 };
    struct request list = schema_request("listProducers", "Ledger");
    struct reply reply = {}, ignored = {};

    list.servlet = "RegistryServlet";

    int status = request_send(&list, member->site, -1, &reply, err);
    for (size_t i = 0; status == 0 && i < reply.cells.count; i += CELLS_OF_A_PRODUCER) {
        int64_t id;

        if (reply.cells.items[i] && number_parse(reply.cells.items[i], 0, INT_MAX, &id))
            request_send(&(struct request){"PrimaryProducerServlet", .operation = "close"},
                         member->site, (int)id, &ignored, &(struct error){});
    }
    request_free(&list);
    reply_free(&reply);
    reply_free(&ignored);
    return status;
}

struct recovery {
    struct books *books;
    int64_t count;
};

static void take_sums(void *context, const struct value *row)
{
    struct recovery *recovery = context;
    struct books *self = recovery->books;
    struct entry sum = {
        row[7].integer * MICROSECOND,
        account_obtain(self->accounts, row[0].type ? row[0].text : "", &self->failure),
        row[1].type ? account_obtain(self->accounts, row[1].text, &self->failure) : NULL,
        row[2].integer,
        row[3].integer,
        .paid = row[4].integer};

    self->has_lost_entry |= !sum.subject || (row[1].type && !sum.payee);
    if (!self->has_lost_entry)
        entry_apply(&sum);
    recovery->count += row[5].integer;
    self->entries = MAX(self->entries, row[6].integer);
}

static int recover(struct books *self, struct error *err)
{
    struct recovery recovery = {self, 0};

    if (member_ask(self->ledger.member, false, take_sums, &recovery, err,
                   "SELECT Subject, Payee, sum(Allowance), sum(Earnings), sum(Paid), count(*), "
                   "max(Number), max(unixepoch(Time)) * 1000000 FROM " LEDGER
                   " GROUP BY 1, 2") != 0)
        return error_prefix(err, "cannot read the ledger");
    if (self->has_lost_entry)
        return error_no_memory(err);
    return recovery.count == self->entries
               ? 0
               : error_set(err, "the ledger has %lld entries, but its last is number %lld",
                           (long long)recovery.count, (long long)self->entries);
}

static void record(void *context, const struct entry *entry)
{
    struct books *self = context;

    self->has_lost_entry =
        self->has_lost_entry ||
        board_add(&self->ledger, LEDGER,
                  ROW(value_integer(self->entries + 1), value_timestamp(entry->time / MICROSECOND),
                      value_text(entry->subject->subject), value_integer(entry->allowance),
                      value_integer(entry->earnings),
                      value_text(entry->payee ? entry->payee->subject : NULL),
                      value_integer(entry->paid), value_text(entry->work)),
                  &self->failure) < 0;
    self->entries++;
}

int books_open(struct books *books, const struct member *member, struct accounts *accounts,
               struct error *err)
{
    static const char *const tables[] = {"Bank", "Member", "Account", "Ledger"};

    *books = (struct books){accounts,
                            {member, INT32_MAX, .store_name = "ledger"},
                            .live = {member, .latest_seconds = LIVE_SECONDS}};
    accounts->record = record;
    accounts->context = books;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (claim_table(member, tables[i], err) < 0)
            return -1;
    return close_old_producers(member, err) < 0 || !board_declare(&books->ledger, LEDGER, err)
               ? -1
               : recover(books, err);
}

int books_save(struct books *books, struct error *err)
{
    if (books->has_lost_entry)
        return error_set(err, "cannot write the ledger: %s", books->failure.message);
    return board_send(&books->ledger, err);
}

/* A server that has restarted offers the ledger only once that has been declared again. */
int books_show(struct books *books, int64_t address, struct error *err)
{
    const struct member *member = books->live.member;
    int status =
        remote_signal_or_restore(&books->ledger.publisher.remote, "showSignOfLife", NULL, err);

    if (status == 0)
        status = board_add(&books->live, "grid.Bank",
                           ROW(value_text(member->subject), value_integer(address),
                               value_text(member->host),
                               value_real((double)books->accounts->period / SECOND),
                               value_integer(books->accounts->top_up_interval / SECOND)),
                           err);
    MAP_EACH (struct account, account, &books->accounts->by_subject) {
        if (status == 0 && account->cap >= 0)
            status = board_add(&books->live, "grid.Member", ROW(value_text(account->subject)), err);
        if (status == 0)
            status =
                board_add(&books->live, "grid.Account",
                          ROW(value_text(account->subject),
                              account->cap < 0 ? value_null() : value_integer(account->cap),
                              value_integer(account->allowance), value_integer(account->earnings)),
                          err);
    }
    return status < 0 ? -1 : board_show(&books->live, err);
}

void books_close(struct books *books)
{
    board_close(&books->live, false);
    board_close(&books->ledger, true);
}
