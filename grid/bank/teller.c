#include "grid/bank/teller.h"

#include "common/base/file.h"
#include "common/base/map.h"

#include <stdio.h>

#define RETRY_PAUSE (500 * MILLISECOND)

struct place {
    char owner[1024];
    int64_t address;
};

static struct {
    const struct member *member;
    struct stream *stream;
    struct link link;
    int64_t address;
    struct map charges; /* by their numbers */
    uint32_t last_number;
    struct event *soon, *later;
    bool was_refused;
} teller;

static void take_place(void *context, const struct value *row)
{
    struct place *place = context;

    snprintf(place->owner, sizeof place->owner, "%s", row[0].type ? row[0].text : "");
    place->address = row[1].integer;
}

static struct place find_bank(const struct member *member)
{
    struct place place = {};

    member_ask(member, true, take_place, &place, &(struct error){},
               "SELECT Owner, Address FROM grid.Bank ORDER BY RgmaTimestamp DESC LIMIT 1");
    return place;
}

bool teller_finds_bank(const struct member *member)
{
    struct place place = find_bank(member);
    struct link link = {};
    struct buffer room = {};
    struct error err;
    int fd = place.address ? link_connect(&link, member, place.owner, place.address, &err) : -1;
    bool answers = fd >= 0 &&
                   packet_send(fd, (struct packet){.type = PACKET_METER}, SECOND, &err) == 0 &&
                   packet_receive(fd, &room, &(struct packet){}, SECOND, &err) == 0;

    file_close(fd);
    link_end(&link);
    buffer_free(&room);
    return answers;
}

/* One who hears may end any charge, so they are found by their numbers. */
static void halt_all(void)
{
    ARRAY(uint32_t) numbers = {};

    MAP_EACH (struct charge *, charge, &teller.charges)
        (void)ARRAY_PUSH(numbers, (*charge)->number);
    for (size_t i = 0; i < numbers.count; i++) {
        struct charge **charge = map_find(&teller.charges, &numbers.items[i], sizeof(uint32_t));

        if (charge) {
            (*charge)->is_asked = false;
            (*charge)->hear((*charge)->context, teller.was_refused
                                                    ? "you have no account at the bank"
                                                    : "no bank is running");
        }
    }
    free(numbers.items);
}

void teller_stop(void)
{
    stream_close(teller.stream);
    link_end(&teller.link);
    teller.stream = NULL;
}

static void lose_bank(void *, struct fields)
{
    teller_stop();
    halt_all();
    loop_soon(teller.later, RETRY_PAUSE);
}

/* One that the bank does not take on is asked for again, since the caps may change. */
static void receive(void *, struct packet packet)
{
    struct charge **charge = map_find(&teller.charges, &packet.task, sizeof packet.task);
    struct error why;

    teller.was_refused = !packet.task;
    if (!charge)
        return;
    (*charge)->is_asked = packet.type != PACKET_ERROR;
    packet_as_error(packet, &why);
    (*charge)->hear((*charge)->context, packet.type == PACKET_GO ? NULL : why.message);
}

/* A new address in the table tells of a restart sooner than the old one's silence does. */
static void follow_bank(void)
{
    static const struct stream_handlers handlers = {receive, .end = lose_bank};
    struct place place = find_bank(teller.member);
    struct error err;

    if (teller.stream && place.address && place.address != teller.address)
        lose_bank(NULL, (struct fields){});
    if (!teller.stream && place.address)
        teller.stream =
            stream_open(link_connect(&teller.link, teller.member, place.owner, place.address, &err),
                        &handlers, NULL, &err);
    teller.address = place.address ? place.address : teller.address;
}

static void ask(void *looks_again)
{
    if (!teller.charges.count)
        return;
    if (looks_again || !teller.stream)
        follow_bank();
    loop_soon(teller.later, RETRY_PAUSE);
    if (!teller.stream) {
        halt_all();
        return;
    }
    MAP_EACH (struct charge *, each, &teller.charges) {
        struct charge *charge = *each;

        if (!charge->is_asked)
            stream_send(teller.stream,
                        (struct packet){0, charge->number, PACKET_METER,
                                        (uint32_t)charge->terms.size, charge->terms.data});
        charge->is_asked = true;
    }
}

int teller_start(const struct member *member, struct error *err)
{
    teller.member = member;
    return (teller.soon = loop_timer(ask, NULL, err)) &&
                   (teller.later = loop_timer(ask, &teller, err))
               ? 0
               : -1;
}

int charge_begin(struct charge *charge, struct charge_terms terms, struct error *err)
{
    uint32_t number = ++teller.last_number;

    fields_append(&charge->terms, "ittti", terms.secret, terms.payer, terms.payee, terms.work,
                  terms.rate);

    struct charge **entry =
        charge->terms.failed ? NULL
                             : map_obtain(&teller.charges, &number, sizeof number, sizeof *entry);
    if (!entry) {
        buffer_free(&charge->terms);
        return error_no_memory(err);
    }
    *entry = charge;
    charge->number = number;
    charge->is_asked = false;
    loop_soon(teller.soon, 0);
    return 0;
}

void charge_end(struct charge *charge)
{
    if (!charge->number)
        return;
    if (teller.stream)
        stream_tell(teller.stream, PACKET_UNMETER, charge->number, "");
    map_remove(&teller.charges, map_find(&teller.charges, &charge->number, sizeof charge->number));
    buffer_free(&charge->terms);
    charge->number = 0;
}
