#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/bank/accounts.h"
#include "grid/engine/place.h"
#include "grid/engine/sandbox.h"
#include "grid/link/board.h"
#include "grid/link/service.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A place whose task is not running is given to another after so long. */
#define MAX_IDLE (3600 * SECOND)
enum { MAX_PLACES_EACH = 10000 };

static struct {
    struct engine_terms terms;
    struct service service;
    struct board board;
    int cache;
    struct list queue, granted;
    int64_t busy_cores, busy_megabytes;
    struct event *change, *news;
} engine;

const struct engine_terms *engine_terms(void)
{
    return &engine.terms;
}

const struct member *engine_member(void)
{
    return engine.service.member;
}

/* Its own tasks count at once, and the machine's load as that rises. */
static int show(struct error *err)
{
    const struct member *member = engine.service.member;
    const struct needs *has = &engine.terms.has;
    struct utsname system;
    double average = 0;

    uname(&system);
    getloadavg(&average, 1);

    double load = (double)engine.busy_cores / (double)has->cores +
                  average / (double)sysconf(_SC_NPROCESSORS_ONLN);
    return board_add(&engine.board, "grid.Engine",
                     ROW(value_text(member->subject), value_integer(engine.service.address),
                         value_text(member->host), value_text(system.machine),
                         value_integer(has->cores), value_integer(has->megabytes),
                         value_integer(has->disk_megabytes), value_integer(has->seconds),
                         value_real((double)engine.terms.price / CREDIT),
                         value_text(engine.terms.guests), value_integer(engine.busy_cores),
                         value_real(load)),
                     err) < 0
               ? -1
               : board_show(&engine.board, err);
}

static void refresh(void *)
{
    struct error err;

    LIST_EACH (struct place, place, &engine.granted, link)
        if (place->idle_since && clock_monotonic() - place->idle_since > MAX_IDLE) {
            stream_tell(place->guest->stream, PACKET_RESTART, place->number, "");
            place_end(place, NULL);
        }
    if (show(&err) < 0)
        log_rarely("%s", err.message);
}

static void count(const struct place *place, int sign)
{
    engine.busy_cores += sign * place->needs.cores;
    engine.busy_megabytes += sign * place->needs.megabytes;
    loop_soon(engine.news, 5 * MILLISECOND);
}

/* A large task is not overtaken, or small ones could keep it out for ever. */
static void grant(void *)
{
    LIST_EACH (struct place, place, &engine.queue, link) {
        if (engine.busy_cores + place->needs.cores > engine.terms.has.cores ||
            engine.busy_megabytes + place->needs.megabytes > engine.terms.has.megabytes)
            return;
        list_remove(&place->link);
        list_append(&engine.granted, &place->link);
        place->is_granted = true;
        place->idle_since = clock_monotonic();
        count(place, 1);
        stream_tell(place->guest->stream, PACKET_GRANT, place->number, "");
    }
}

void engine_take_back(struct place *place)
{
    list_remove(&place->link);
    if (place->is_granted)
        count(place, -1);
    loop_soon(engine.change, 0);
}

static bool is_within(int64_t need, int64_t has)
{
    return need >= 1 && need <= has;
}

static int queue(struct guest *guest, struct packet packet, struct error *err)
{
    struct fields fields = fields_of(packet);
    const struct needs *has = &engine.terms.has;
    int64_t own_price = strcmp(guest->subject, engine_member()->subject) ? engine.terms.price : 0,
            price;
    struct needs needs;

    if (!fields_read(&fields, "iiiii", &needs.cores, &needs.megabytes, &needs.disk_megabytes,
                     &needs.seconds, &price) ||
        price != own_price || !is_within(needs.cores, has->cores) ||
        !is_within(needs.megabytes, has->megabytes) ||
        !is_within(needs.disk_megabytes, has->disk_megabytes) ||
        !is_within(needs.seconds, has->seconds) || guest->places.count >= MAX_PLACES_EACH)
        return error_set(err, "the engine does not offer that");

    struct place *place =
        map_obtain(&guest->places, &packet.task, sizeof packet.task, sizeof *place);
    if (!place)
        return error_no_memory(err);
    *place = (struct place){guest, packet.task, needs, price, .is_paid = !price};
    list_append(&engine.queue, &place->link);
    grant(NULL);
    if (!place->is_granted)
        stream_tell(guest->stream, PACKET_QUEUED, place->number, "");
    return 0;
}

static int take_file(struct guest *guest, struct packet packet, struct error *err)
{
    int status = (packet.type == PACKET_FILE ? stock_add : stock_fill)(&guest->stock, packet, err);

    if (status > 0)
        stream_tell(guest->stream, PACKET_NEED, (uint32_t)guest->stock.files.count - 1, "");
    if (status == 0 && packet.type == PACKET_CHUNK)
        MAP_EACH (struct place, place, &guest->places)
            place_try_start(place);
    return status;
}

static void drop(void *context, struct fields)
{
    struct guest *guest = context;

    MAP_EACH (struct place, place, &guest->places)
        place_end(place, NULL);
    map_free(&guest->places);
    stock_free(&guest->stock);
    stream_finish(guest->stream);
    free(guest);
}

/* A packet for a task that has just ended is no fault. An error for task 0 ends the connection. */
static void receive(void *context, struct packet packet)
{
    struct guest *guest = context;
    struct place *place = map_find(&guest->places, &packet.task, sizeof packet.task);
    struct error err;
    int status = 0;

    if (packet.type == PACKET_FILE || packet.type == PACKET_CHUNK)
        status = take_file(guest, packet, &err);
    else if (place)
        place_take(place, packet);
    else if (packet.type == PACKET_ASK)
        status = queue(guest, packet, &err);
    if (status < 0) {
        stream_tell(guest->stream, PACKET_ERROR, 0, err.message);
        drop(guest, (struct fields){});
    }
}

static void resume(void *context)
{
    struct guest *guest = context;

    MAP_EACH (struct place, place, &guest->places)
        stream_pause(place->warden, stream_is_full(guest->stream));
}

static bool is_guest(const char *subject)
{
    return subjects_include(engine.terms.guests, subject);
}

static void accept_guest(int fd, const char *subject)
{
    static const struct stream_handlers handlers = {receive, .end = drop, .sent = resume};
    struct guest *guest = calloc(1, sizeof *guest + strlen(subject) + 1);

    if (!guest) {
        close(fd);
    } else if (!(guest->stream = stream_open(fd, &handlers, guest, &(struct error){}))) {
        free(guest);
    } else {
        guest->stock =
            (struct stock){engine.cache, memcpy(guest->subject, subject, strlen(subject) + 1),
                           .room = engine.terms.has.disk_megabytes << 20};
    }
}

static int open_cache(struct error *err)
{
    char path[PATH_MAX];

    if (file_user_folder(path, "XDG_CACHE_HOME", ".cache", "rgma-grid", err) < 0)
        return -1;
    engine.cache = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return engine.cache < 0 ? error_system(err, "cannot open %s", path) : 0;
}

int engine_start(const struct member *member, struct engine_terms terms, struct error *err)
{
    engine.terms = terms;
    engine.service = (struct service){member, is_guest, .accept = accept_guest};
    engine.board = (struct board){member, .latest_seconds = LIVE_SECONDS};
    list_init(&engine.queue);
    list_init(&engine.granted);
    /* A sandbox's end shows at its socket, so none need be waited for. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDWAIT}, NULL);
    return sandbox_try(terms.confinement, err) < 0 || open_cache(err) < 0 ||
                   teller_start(member, err) < 0 ||
                   !(engine.change = loop_timer(grant, NULL, err)) ||
                   !(engine.news = loop_timer(refresh, NULL, err)) ||
                   service_start(&engine.service, err) < 0 || show(err) < 0
               ? -1
               : loop_every(REFRESH_PERIOD, refresh, NULL, err);
}

void engine_stop(void)
{
    board_close(&engine.board, false);
    teller_stop();
}
