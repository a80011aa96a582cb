#include "grid/bank/bank.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/bank/books.h"
#include "grid/bank/caps.h"
#include "grid/bank/teller.h"
#include "grid/link/service.h"
#include "grid/wire/stream.h"

#include <fcntl.h>
#include <unistd.h>

#define TICK (50 * MILLISECOND)
enum { MAX_METERS_EACH = 10000, MAX_TERMS_SIZE = 4096 };
enum role { PAYER, PAYEE, ROLE_COUNT };

struct customer {
    struct stream *stream;
    struct map sides; /* the deal of each, by its number */
    char subject[];
};

/* Its key is the payload that both sides send. */
struct deal {
    struct meter meter;
    struct side {
        struct customer *customer;
        uint32_t number;
        enum packet_type told;
    } sides[ROLE_COUNT];
    char work[];
};

static struct {
    struct bank_terms terms;
    struct accounts accounts;
    struct books books;
    struct service service;
    struct map deals;
    uint64_t caps_seen;
    int64_t epoch, shown, shown_entries;
    bool can_save;
} bank;

/* A step of the wall clock charges nobody. */
static int64_t now(void)
{
    return bank.epoch + clock_monotonic();
}

static void tell(struct side *side, const char *why_not)
{
    enum packet_type verdict = why_not ? PACKET_HALT : PACKET_GO;

    if (side->customer && side->told != verdict)
        stream_tell(side->customer->stream, verdict, side->number, why_not ? why_not : "");
    side->told = verdict;
}

static void review(struct deal *deal)
{
    struct meter *meter = &deal->meter;
    const char *why_not = NULL;

    if (!deal->sides[PAYER].customer || !bank.can_save ||
        (meter->is_running && !deal->sides[PAYEE].customer))
        meter_stop(&bank.accounts, meter, now());
    meter_advance(&bank.accounts, meter, now());
    if (!bank.can_save)
        why_not = "the bank cannot reach its ledger";
    else if (!deal->sides[PAYER].customer || !meter_fund(&bank.accounts, meter))
        why_not = "your credits do not cover the next period";
    else if (deal->sides[PAYEE].customer && !meter->is_running)
        meter_start(meter, now());
    tell(&deal->sides[PAYER], why_not);
    tell(&deal->sides[PAYEE], why_not);
}

static void leave(struct customer *customer, struct deal **held)
{
    struct deal *deal = *held;

    deal->sides[deal->sides[PAYER].customer != customer] = (struct side){};
    map_remove(&customer->sides, (void *)held);
    review(deal);
    if (!deal->sides[PAYER].customer && !deal->sides[PAYEE].customer)
        map_remove(&bank.deals, deal);
}

static int join(struct customer *customer, struct packet packet, struct error *err)
{
    struct fields fields = fields_of(packet);
    const char *names[ROLE_COUNT], *work;
    int64_t rate;

    if (packet.size > MAX_TERMS_SIZE ||
        !fields_read(&fields, "ittti", &(int64_t){}, &names[PAYER], &names[PAYEE], &work, &rate) ||
        rate < 0 || !strcmp(names[PAYER], names[PAYEE]) || customer->sides.count >= MAX_METERS_EACH)
        return error_set(err, "the request is malformed");

    enum role role = strcmp(customer->subject, names[PAYER]) ? PAYEE : PAYER;
    struct meter meter = {account_of_member(&bank.accounts, names[PAYER]),
                          account_of_member(&bank.accounts, names[PAYEE]), .rate = rate};
    if (strcmp(customer->subject, names[role]) != 0)
        return error_set(err, "%s is neither the payer nor the payee", customer->subject);
    if (!meter.payer || !meter.payee)
        return error_set(err, "%s has no account at the bank", names[!!meter.payer]);

    struct deal **held =
        map_obtain(&customer->sides, &packet.task, sizeof packet.task, sizeof *held);
    if (!held || !(*held = map_obtain(&bank.deals, packet.payload, packet.size,
                                      sizeof **held + strlen(work) + 1))) {
        if (held)
            map_remove(&customer->sides, (void *)held);
        return error_no_memory(err);
    }

    struct deal *deal = *held;
    if (!deal->meter.payer) {
        deal->meter = meter;
        deal->meter.work = memcpy(deal->work, work, strlen(work) + 1);
    }

    /* One who comes again has lost the earlier connection, which the bank may not know yet. */
    struct side *side = &deal->sides[role];
    if (side->customer)
        map_remove(&side->customer->sides,
                   map_find(&side->customer->sides, &side->number, sizeof side->number));
    *side = (struct side){customer, packet.task, 0};
    review(deal);
    return 0;
}

static void receive(void *context, struct packet packet)
{
    struct customer *customer = context;
    struct deal **held = map_find(&customer->sides, &packet.task, sizeof packet.task);
    struct error err;

    if (held)
        leave(customer, held);
    if (packet.type == PACKET_METER && join(customer, packet, &err) < 0)
        stream_tell(customer->stream, PACKET_ERROR, packet.task, err.message);
    else if (packet.type != PACKET_METER && packet.type != PACKET_UNMETER)
        stream_tell(customer->stream, PACKET_ERROR, packet.task, "the request is malformed");
}

static void drop(void *context, struct fields)
{
    struct customer *customer = context;

    MAP_EACH (struct deal *, held, &customer->sides)
        leave(customer, held);
    map_free(&customer->sides);
    stream_close(customer->stream);
    free(customer);
}

static bool is_member(const char *subject)
{
    return account_of_member(&bank.accounts, subject);
}

static void accept_customer(int fd, const char *subject)
{
    static const struct stream_handlers handlers = {receive, .end = drop};
    struct customer *customer = calloc(1, sizeof *customer + strlen(subject) + 1);

    if (!customer)
        close(fd);
    else if (!(customer->stream = stream_open(fd, &handlers, customer, &(struct error){})))
        free(customer);
    else
        memcpy(customer->subject, subject, strlen(subject) + 1);
}

static int follow_caps(struct error *err)
{
    uint64_t fingerprint = file_fingerprint(AT_FDCWD, bank.terms.caps_path) + 1;

    if (fingerprint == bank.caps_seen)
        return 0;
    bank.caps_seen = fingerprint;
    bank.shown = 0;
    return caps_read(&bank.accounts, bank.terms.caps_path, err);
}

static int keep_books(struct error *err)
{
    bool is_due =
        now() - bank.shown >= REFRESH_PERIOD / (bank.shown_entries == bank.books.entries ? 1 : 10);

    if (!(bank.can_save = books_save(&bank.books, err) == 0))
        return -1;
    if (!is_due)
        return 0;
    bank.shown = now();
    bank.shown_entries = bank.books.entries;
    return books_show(&bank.books, bank.service.address, err);
}

static void tick(void *)
{
    struct error err;

    if (follow_caps(&err) < 0)
        log_line("keeping the caps as they were: %s", err.message);
    accounts_top_up(&bank.accounts, now());
    MAP_EACH (struct deal, deal, &bank.deals)
        review(deal);
    if (keep_books(&err) == 0)
        return;
    if (err.kind != ERROR_PERMANENT) {
        log_rarely("%s", err.message);
    } else {
        log_line("%s", err.message);
        loop_stop(EXIT_FAILURE);
    }
}

int bank_start(const struct member *member, struct bank_terms terms, struct error *err)
{
    bank.terms = terms;
    bank.epoch = clock_epoch();
    bank.accounts = (struct accounts){terms.period, .top_up_interval = terms.top_up_interval};
    bank.service = (struct service){member, is_member, .accept = accept_customer};
    if (follow_caps(err) < 0)
        return -1;
    if (teller_finds_bank(member))
        return error_set(err, "a bank is running already");
    if (books_open(&bank.books, member, &bank.accounts, err) < 0 ||
        service_start(&bank.service, err) < 0)
        return -1;
    accounts_top_up(&bank.accounts, now());
    return keep_books(err) < 0 ? -1 : loop_every(TICK, tick, NULL, err);
}

void bank_stop(void)
{
    struct error err;

    MAP_EACH (struct deal, deal, &bank.deals)
        meter_stop(&bank.accounts, &deal->meter, now());
    if (bank.can_save && books_save(&bank.books, &err) < 0)
        log_line("the last periods are not charged: %s", err.message);
    books_close(&bank.books);
}
