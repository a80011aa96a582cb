#include "grid/space/space.h"

#include "common/base/file.h"
#include "common/base/list.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/random.h"
#include "grid/link/service.h"
#include "grid/space/shelves.h"
#include "grid/space/window.h"
#include "grid/wire/stream.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define TICK (100 * MILLISECOND)

/* A client has one request at a time. */
struct client {
    struct stream *stream;
    int64_t holder;
    char space[SPACE_MAX_NAME + 1]; /* empty until it has said hello */
    enum packet_type type;
    struct buffer payload;
    struct space_request request;
    int64_t deadline;
    enum packet_type verdict;
    struct buffer answer;
    bool has_leases;
    struct list link; /* among the waiting or the answered, or else in no list */
    char subject[];
};

static struct {
    struct space_terms terms;
    struct service service;
    struct shelves shelves;
    struct window window;
    struct list waiting, answered;
    struct event *commit;
} space;

static void queue_answer(struct client *client, enum packet_type verdict, const char *text)
{
    client->verdict = verdict;
    if (text) {
        buffer_clear(&client->answer);
        buffer_append_text(&client->answer, text);
    }
    list_remove(&client->link);
    list_append(&space.answered, &client->link);
}

/* Returns whether it has made a tuple free. */
static bool attempt(struct client *client)
{
    struct asker asker = {client->subject, client->space, client->holder,
                          clock_wall() / MILLISECOND};
    struct error err;

    buffer_clear(&client->answer);

    int status =
        shelves_apply(&space.shelves, asker, client->type, &client->request, &client->answer, &err);
    if (status || clock_monotonic() >= client->deadline || space.shelves.has_failed)
        queue_answer(client,
                     status < 0 ? PACKET_ERROR
                     : status   ? PACKET_YES
                                : PACKET_NO,
                     status < 0 ? err.message : NULL);
    else if (list_empty(&client->link))
        list_append(&space.waiting, &client->link);
    client->has_leases |= status > 0 && client->request.lease_ms > 0;
    return status > 0 && (client->type == PACKET_PUT || client->type == PACKET_FINISH ||
                          client->type == PACKET_RELEASE);
}

/* Only those whom `tuple` suits, if that is given. */
static void retry_waiting(const char *name, struct fields tuple)
{
    LIST_EACH (struct client, client, &space.waiting, link) {
        if (tuple.size &&
            (strcmp(name, client->space) != 0 || !tuple_matches(client->request.fields, tuple)))
            continue;
        attempt(client);
        if (tuple.size && client->type == PACKET_TAKE)
            break;
    }
}

/* All that came in one turn of the loop share a write to the disk. */
static void commit(void *)
{
    struct error err;
    bool failed = shelves_commit(&space.shelves, &err) < 0;

    if (failed)
        log_rarely("%s", err.message);
    LIST_EACH (struct client, client, &space.answered, link) {
        if (failed || client->answer.failed)
            stream_tell(client->stream, PACKET_ERROR, 0, failed ? err.message : "out of memory");
        else
            stream_send(client->stream,
                        (struct packet){0, 0, client->verdict, (uint32_t)client->answer.size,
                                        client->answer.data});
        list_remove(&client->link);
    }
}

static void drop(void *context, struct fields)
{
    struct client *client = context;

    list_remove(&client->link);
    if (client->has_leases && shelves_end_leases(&space.shelves, client->holder))
        retry_waiting("", (struct fields){});
    loop_soon(space.commit, 0);
    stream_close(client->stream);
    buffer_free(&client->payload);
    buffer_free(&client->answer);
    free(client);
}

static int check_right(const struct client *client, struct error *err)
{
    const struct space_terms *terms = &space.terms;
    bool may_take = !strcmp(client->subject, space.service.member->subject) ||
                    subjects_include(terms->takers, client->subject);

    if (may_take ||
        (client->type == PACKET_READ && subjects_include(terms->readers, client->subject)) ||
        (client->type == PACKET_PUT && subjects_include(terms->putters, client->subject)))
        return 0;
    return error_set(err, "%s may not %s in the space %s", client->subject,
                     client->type == PACKET_READ  ? "read"
                     : client->type == PACKET_PUT ? "put"
                                                  : "take",
                     client->space);
}

static int greet(struct client *client, struct packet packet, struct error *err)
{
    struct fields fields = fields_of(packet);
    const char *name;

    if (packet.type != PACKET_HELLO || !fields_read(&fields, "t", &name))
        return error_set(err, "the request is malformed");
    if (space_check_name(name, err) < 0)
        return -1;
    if (!space_holds(space.terms.name, name))
        return error_set(err, "the space %s is not here", name);
    snprintf(client->space, sizeof client->space, "%s", name);
    queue_answer(client, PACKET_YES, "");
    return 0;
}

static int serve(struct client *client, struct packet packet, struct error *err)
{
    buffer_clear(&client->payload);
    buffer_append(&client->payload, packet.payload, packet.payload ? packet.size : 0);
    packet.payload = packet.payload ? client->payload.data : NULL;
    client->type = packet.type;
    if (buffer_check(&client->payload, err) < 0 ||
        space_request_read(packet, &client->request, err) < 0 || check_right(client, err) < 0)
        return -1;

    bool waits = client->type == PACKET_READ || client->type == PACKET_TAKE;
    client->deadline = waits ? clock_monotonic() + client->request.wait_ms * MILLISECOND : 0;
    if (attempt(client) && (client->type == PACKET_RELEASE || client->request.fields.size))
        retry_waiting(client->space,
                      client->type == PACKET_RELEASE ? (struct fields){} : client->request.fields);
    return 0;
}

static void receive(void *context, struct packet packet)
{
    struct client *client = context;
    struct error err;

    if (packet.type == PACKET_BYE) {
        shelves_forget(&space.shelves, client->subject, client->request.client);
        client->has_leases = false;
    }
    if (packet.type == PACKET_BYE || !list_empty(&client->link)) {
        drop(client, (struct fields){});
        return;
    }
    if ((*client->space ? serve : greet)(client, packet, &err) < 0)
        queue_answer(client, PACKET_ERROR, err.message);
    space.window.is_stale = true;
    loop_soon(space.commit, 0);
}

static bool serves(const char *subject)
{
    return subjects_include(space.terms.takers, subject) ||
           subjects_include(space.terms.readers, subject) ||
           subjects_include(space.terms.putters, subject);
}

static void accept_client(int fd, const char *subject)
{
    static const struct stream_handlers handlers = {receive, .end = drop};
    struct client *client = calloc(1, sizeof *client + strlen(subject) + 1);

    if (!client) {
        close(fd);
    } else if (!(client->stream = stream_open(fd, &handlers, client, &(struct error){}))) {
        free(client);
    } else {
        client->holder = random_positive();
        memcpy(client->subject, subject, strlen(subject) + 1);
        list_init(&client->link);
    }
}

static void tick(void *unused)
{
    int waiting = 0;

    if (shelves_expire(&space.shelves, clock_wall() / MILLISECOND))
        retry_waiting("", (struct fields){});
    LIST_EACH (struct client, client, &space.waiting, link)
        if (clock_monotonic() >= client->deadline)
            queue_answer(client, PACKET_NO, "");
        else
            waiting++;
    commit(unused);

    struct error err;
    if (window_refresh(&space.window, waiting, &err) < 0)
        log_rarely("%s", err.message);
}

/* The lock lasts as long as the process. */
static int open_folder(struct space_terms terms, struct error *err)
{
    char path[PATH_MAX];
    int folder = file_make_folder(terms.folder, err) < 0
                     ? -1
                     : open(terms.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return error_system(err, "cannot use %s", terms.folder);
    if (flock(folder, LOCK_EX | LOCK_NB) < 0)
        return error_set(err,
                         "a space is running in %s already; give another --data for a further part",
                         terms.folder);
    snprintf(path, sizeof path, "%s/space.db", terms.folder);
    return shelves_open(&space.shelves, path, terms.name, terms.quota, err);
}

int space_start(const struct member *member, struct space_terms terms, struct error *err)
{
    space.terms = terms;
    list_init(&space.waiting);
    list_init(&space.answered);
    space.service = (struct service){member, serves, .accept = accept_client};
    if (open_folder(terms, err) < 0 || !(space.commit = loop_timer(commit, NULL, err)) ||
        service_start(&space.service, err) < 0)
        return -1;
    window_init(&space.window, member, terms.name, space.service.address, &space.shelves);
    return window_refresh(&space.window, 0, err) < 0 ? -1 : loop_every(TICK, tick, NULL, err);
}

void space_stop(void)
{
    commit(NULL);
    window_close(&space.window);
    shelves_close(&space.shelves);
}
