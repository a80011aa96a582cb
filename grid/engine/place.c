#include "grid/engine/place.h"

#include "common/base/number.h"
#include "grid/engine/sandbox.h"

#define MAX_EARLY (4 * MIB)

void place_end(struct place *place, const char *why)
{
    if (why)
        stream_tell(place->guest->stream, PACKET_ERROR, place->number, why);
    charge_end(&place->charge);
    stream_close(place->warden);
    buffer_free(&place->early);
    engine_take_back(place);
    map_remove(&place->guest->places, place);
}

/* A task that has got at its warden can still speak only of itself. */
static void pass_back(void *context, struct packet packet)
{
    struct place *self = context;
    uint32_t type = packet.type;

    if (!packet.payload || (type != PACKET_DATA && type != PACKET_FILE && type != PACKET_EXIT &&
                            (type < PACKET_CHUNK || type > PACKET_HANG_UP))) {
        place_end(self, "the task's sandbox has failed");
        return;
    }
    packet.task = self->number;
    stream_send(self->guest->stream, packet);
    stream_pause(self->warden, stream_is_full(self->guest->stream));
    if (type == PACKET_EXIT)
        place_end(self, NULL);
}

static void lose_warden(void *self, struct fields)
{
    place_end(self, "the task's sandbox has failed");
}

void place_try_start(struct place *place)
{
    static const struct stream_handlers handlers = {pass_back, .end = lose_warden};
    const struct stock *stock = &place->guest->stock;
    struct error err;

    if (place->warden || !place->early.size || stock->uploads || !place->is_paid)
        return;
    place->warden = sandbox_start(place->needs, engine_terms()->confinement, stock->fds.items,
                                  stock->fds.count, &handlers, place, &err);
    if (!place->warden) {
        place_end(place, err.message);
        return;
    }
    for (size_t i = 0; i < stock->files.count; i++)
        stream_send(place->warden,
                    (struct packet){0, 0, PACKET_FILE, (uint32_t)stock->files.items[i].entry.size,
                                    stock->files.items[i].entry.data});
    stream_write(place->warden, place->early.data, place->early.size);
    buffer_free(&place->early);
    place->idle_since = 0;
}

static void hear_bank(void *context, const char *why_not)
{
    struct place *self = context;
    bool has_changed = self->is_paid != !why_not;

    self->is_paid = !why_not;
    if (self->warden && has_changed) {
        self->idle_since = why_not ? clock_monotonic() : 0;
        stream_say(self->warden, PACKET_PAUSE, 0, "i", (int64_t)!self->is_paid);
    }
    place_try_start(self);
}

static int begin_charge(struct place *self, struct packet packet, struct error *err)
{
    struct charge_terms terms = {.rate = self->price * self->needs.cores,
                                 .payer = self->guest->subject,
                                 .payee = engine_member()->subject};
    struct fields fields = fields_of(packet);

    self->charge = (struct charge){hear_bank, .context = self};
    return fields_read(&fields, "it", &terms.secret, &terms.work)
               ? charge_begin(&self->charge, terms, err)
               : error_set(err, "the request is malformed");
}

void place_take(struct place *place, struct packet packet)
{
    uint32_t type = packet.type;
    bool has_started = place->warden || place->early.size;
    bool is_for_task =
        type == PACKET_DATA || type == PACKET_DONE || type == PACKET_CALL || type == PACKET_HANG_UP;
    struct error err;

    if (type == PACKET_TERMINATE) {
        place_end(place, NULL);
    } else if (type == PACKET_METER && place->is_granted && place->price && !place->charge.number) {
        if (begin_charge(place, packet, &err) < 0)
            place_end(place, err.message);
    } else if (!place->is_granted || !packet.payload || place->early.size > MAX_EARLY ||
               (has_started ? !is_for_task : type != PACKET_START)) {
        place_end(place, "the request is malformed");
    } else if (place->warden) {
        stream_send(place->warden, packet);
    } else {
        packet_append(&place->early, packet);
        if (place->early.failed)
            place_end(place, "the engine is out of memory");
        else
            place_try_start(place);
    }
}
