/* The engines that a farm uses. It asks the least loaded for a place, and the next too if that one
 * is full or silent. A place that is granted goes to the first task that waits. */
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/random.h"
#include "grid/bank/teller.h"
#include "grid/farm/inner.h"
#include "grid/farm/offers.h"
#include "grid/link/board.h"
#include "grid/task/child.h"

#define TICK (100 * MILLISECOND)
#define ANSWER_PATIENCE (300 * MILLISECOND)
enum { MAX_CONNECTIONS = 256, MAX_FAILURES = 3 };

struct contact {
    struct offer offer;
    bool is_listed;
    int64_t shunned_until;
    struct error why_shunned;
    struct stream *stream;
    struct link link;
    struct upload upload;
    struct map slots;    /* by their numbers */
    struct slot *asking; /* the one that has no task yet */
    char names[];
};

struct slot {
    struct contact *contact;
    uint32_t number;
    enum { ASKED, QUEUED, PAYING, RUNNING } state;
    int64_t since, secret;
    struct task *task;
    struct charge charge;
    bool is_halted;
};

static struct {
    const char *work;
    struct map contacts;
    size_t connections, halted;
    uint32_t last_slot;
    int64_t surveyed;
    struct error why_none, why_halted;
} crew;

static double share_of(const struct contact *contact)
{
    return (double)contact->offer.needs.cores / (double)contact->offer.cores;
}

int64_t slot_disk(const struct slot *slot)
{
    return slot->contact->offer.needs.disk_megabytes << 20;
}

void slot_send(struct slot *slot, struct packet packet)
{
    packet.task = slot->number;
    if (slot->contact->stream)
        stream_send(slot->contact->stream, packet);
}

void slot_release(struct slot *slot)
{
    struct contact *contact = slot->contact;

    slot_send(slot, (struct packet){.type = PACKET_TERMINATE});
    charge_end(&slot->charge);
    crew.halted -= slot->is_halted;
    if (slot == contact->asking)
        contact->asking = NULL;
    else
        contact->offer.load -= share_of(contact);
    map_remove(&contact->slots, slot);
}

static void disconnect(struct contact *self)
{
    crew.connections -= self->stream != NULL;
    stream_close(self->stream);
    self->stream = NULL;
    MAP_EACH (struct slot, slot, &self->slots)
        if (slot->task)
            task_run_again(slot->task);
        else
            slot_release(slot);
    map_free(&self->slots);
    free(self->upload.wanted.items);
    self->upload = (struct upload){};
    link_end(&self->link);
}

static void shun(struct contact *self, int64_t time, const char *why)
{
    self->shunned_until = clock_monotonic() + time;
    error_set(&self->why_shunned, "%s", why);
    loop_soon(farm.placing, 0);
}

static void lose(void *context, struct fields)
{
    struct contact *self = context;
    size_t tasks = self->slots.count - (self->asking != NULL);

    if (tasks)
        log_line("the engine on %s is lost; %zu of its tasks will run again", self->offer.host,
                 tasks);
    shun(self, LIVE_SECONDS * SECOND / 2, "an engine does not answer");
    disconnect(self);
}

static void start(struct slot *slot)
{
    struct contact *contact = slot->contact;
    struct buffer payload = {};

    if (!farm.waiting_count) {
        slot_release(slot);
        return;
    }

    struct task *task = farm_take_waiting(contact->offer.host);
    slot->task = task;
    slot->state = RUNNING;
    task->slot = slot;
    contact->asking = NULL;
    contact->offer.load += share_of(contact);
    upload_announce(&contact->upload, &farm.terms->cargo, contact->stream);
    if (contact->offer.price)
        stream_say(contact->stream, PACKET_METER, slot->number, "it", slot->secret, crew.work);
    fields_append(&payload, "ii", (int64_t)task->number, farm.terms->count);
    buffer_append(&payload, task->words.data, task->words.size);
    slot_send(slot, (struct packet){0, 0, PACKET_START, (uint32_t)payload.size, payload.data});
    buffer_free(&payload);
    task_begin(task);
    loop_soon(farm.placing, 0);
}

/* Work that cannot be paid for holds no place before it has begun. */
static void hear_bank(void *context, const char *why_not)
{
    struct slot *slot = context;

    if (slot->state == RUNNING) {
        crew.halted += (size_t)(!!why_not - slot->is_halted);
        if ((slot->is_halted = why_not))
            error_set(&crew.why_halted, "%s", why_not);
    } else if (why_not) {
        shun(slot->contact, SECOND / 2, why_not);
        slot_release(slot);
    } else {
        start(slot);
    }
}

static void take_grant(struct slot *slot)
{
    const struct offer *offer = &slot->contact->offer;
    struct error err;

    if (!offer->price) {
        start(slot);
        return;
    }
    slot->state = PAYING;
    slot->since = clock_monotonic();
    slot->secret = random_positive();
    slot->charge = (struct charge){hear_bank, .context = slot};
    if (charge_begin(&slot->charge,
                     (struct charge_terms){slot->secret, offer->price * offer->needs.cores,
                                           farm.terms->member->subject, offer->owner, crew.work},
                     &err) < 0)
        hear_bank(slot, err.message);
}

static void upload_more(void *context)
{
    struct contact *self = context;
    struct error err;

    if (upload_continue(&self->upload, &farm.terms->cargo, self->stream, &err) < 0) {
        log_line("%s", err.message);
        loop_stop(EXIT_OWN_FAILURE);
    }
}

/* An error that is not about a running task ends the connection. */
static void take_error(struct contact *self, struct task *task, struct packet packet)
{
    struct error err;

    packet_as_error(packet, &err);
    error_add_context(&err, "the engine on %s", self->offer.host);
    shun(self, task ? SECOND : 10 * SECOND, err.message);
    if (!task)
        disconnect(self);
    else if (++task->failures == MAX_FAILURES)
        task_end(task, EXIT_OWN_FAILURE, err.message);
    else
        task_run_again(task);
}

static void receive(void *context, struct packet packet)
{
    struct contact *self = context;
    struct slot *slot = map_find(&self->slots, &packet.task, sizeof packet.task);
    size_t files = farm.terms->cargo.files.count;

    if (packet.type == PACKET_NEED) {
        if (packet.task < files && self->upload.wanted.count < files &&
            ARRAY_PUSH(self->upload.wanted, packet.task))
            upload_more(self);
    } else if (packet.type == PACKET_ERROR && (slot || !packet.task)) {
        take_error(self, slot ? slot->task : NULL, packet);
    } else if (slot && packet.type == PACKET_RESTART && slot->task) {
        task_run_again(slot->task);
    } else if (slot && slot->task) {
        task_receive(slot->task, packet);
    } else if (slot && packet.type == PACKET_GRANT && slot->state < PAYING) {
        take_grant(slot);
    } else if (slot && packet.type == PACKET_QUEUED && slot->state == ASKED) {
        slot->state = QUEUED;
        loop_soon(farm.placing, 0);
    }
}

static void ask(struct contact *self)
{
    static const struct stream_handlers handlers = {receive, .end = lose, .sent = upload_more};
    const struct offer *offer = &self->offer;
    uint32_t number = ++crew.last_slot;
    struct error err = {.message = "out of memory"};

    if (!self->stream) {
        int fd = link_connect(&self->link, farm.terms->member, offer->owner, offer->address, &err);

        crew.connections += (self->stream = stream_open(fd, &handlers, self, &err)) != NULL;
    }
    if (!self->stream ||
        !(self->asking = map_obtain(&self->slots, &number, sizeof number, sizeof *self->asking))) {
        shun(self, SECOND, err.message);
        return;
    }
    *self->asking = (struct slot){self, number, ASKED, .since = clock_monotonic()};
    stream_say(self->stream, PACKET_ASK, number, "iiiii", offer->needs.cores,
               offer->needs.megabytes, offer->needs.disk_megabytes, offer->needs.seconds,
               offer->price);
}

/* Its owner is part of the key, or a stranger's row could stand for a known engine. */
static void note_offer(const struct offer *offer)
{
    struct buffer key = {};

    buffer_printf(&key, "%s%c%s%c%lld", offer->owner, 0, offer->host, 0, (long long)offer->address);

    struct contact *contact =
        key.failed ? NULL
                   : map_obtain(&crew.contacts, key.data, key.size, sizeof *contact + key.size);
    if (contact) {
        contact->offer = *offer;
        contact->offer.owner = memcpy(contact->names, key.data, key.size);
        contact->offer.host = strchr(contact->names, 0) + 1;
        contact->is_listed = true;
    }
    buffer_free(&key);
}

static void survey(void)
{
    MAP_EACH (struct contact, contact, &crew.contacts)
        contact->is_listed = false;
    offers_survey(farm.terms, note_offer, &crew.why_none);
    MAP_EACH (struct contact, contact, &crew.contacts)
        if (!contact->is_listed && !contact->stream)
            map_remove(&crew.contacts, contact);
    crew.surveyed = clock_monotonic();
}

static struct contact *least_loaded(void)
{
    struct contact *best = NULL;

    MAP_EACH (struct contact, contact, &crew.contacts)
        if (!contact->asking && clock_monotonic() >= contact->shunned_until &&
            (contact->stream || crew.connections < MAX_CONNECTIONS) &&
            (!best || contact->offer.load < best->offer.load))
            best = contact;
    return best;
}

void crew_place(void)
{
    size_t expected = 0;

    if (farm.waiting_count &&
        clock_monotonic() - crew.surveyed >= (crew.contacts.count ? SECOND : SECOND / 4))
        survey();
    MAP_EACH (struct contact, contact, &crew.contacts) {
        struct slot *slot = contact->asking;

        if (slot && !farm.waiting_count)
            slot_release(slot);
        else if (slot && slot->state != QUEUED && clock_monotonic() - slot->since < ANSWER_PATIENCE)
            expected++;
    }
    for (struct contact *best;
         expected < farm.waiting_count && !farm.is_paused && (best = least_loaded()); expected++)
        ask(best);
}

void crew_pause(bool paused)
{
    MAP_EACH (struct contact, contact, &crew.contacts)
        stream_pause(contact->stream, paused);
}

const char *crew_reason(void)
{
    const char *why = crew.why_none.message;

    if (crew.halted)
        return crew.why_halted.message;
    if (!farm.waiting_count || farm.running_count || farm.is_paused)
        return NULL;
    MAP_EACH (struct contact, contact, &crew.contacts) {
        const struct slot *slot = contact->asking;

        if (slot && slot->state == QUEUED)
            return "every engine that fits is busy";
        if (contact->shunned_until)
            why = contact->why_shunned.message;
        else if (slot && clock_monotonic() - slot->since > SECOND)
            why = "an engine does not answer";
        else
            return NULL;
    }
    return why;
}

static void tick(void *)
{
    crew_place();
}

int crew_start(const char *work, struct error *err)
{
    crew.work = work;
    crew.surveyed = INT64_MIN / 2;
    return teller_start(farm.terms->member, err) < 0 ? -1 : loop_every(TICK, tick, NULL, err);
}

void crew_stop(void)
{
    MAP_EACH (struct contact, contact, &crew.contacts)
        disconnect(contact);
    teller_stop();
}
