#include "grid/link/service.h"

#include "common/base/log.h"
#include "common/base/random.h"
#include "common/base/socket.h"
#include "common/base/spawn.h"
#include "grid/link/link.h"
#include "grid/link/tunnel.h"
#include "grid/wire/doorway.h"
#include "grid/wire/stream.h"

bool subjects_include(const char *subjects, const char *subject)
{
    for (const char *line = subjects; *line; line += *line == '\n') {
        size_t size = strcspn(line, "\n");

        if ((size == 1 && *line == '*') ||
            (size == strlen(subject) && !memcmp(line, subject, size)))
            return true;
        line += size;
    }
    return false;
}

static void accept_own(void *context, int fd)
{
    struct service *self = context;

    self->accept(fd, self->member->subject);
}

static void announce(void *context, const struct value *row)
{
    struct service *self = context;
    struct buffer caller = {};

    fields_append(&caller, "ti", row[0].type ? row[0].text : "", row[1].integer);
    packet_send(self->arrivals, (struct packet){.size = (uint32_t)caller.size, caller.data},
                60 * SECOND, &(struct error){});
    buffer_free(&caller);
}

static void *await_callers(void *context)
{
    struct service *self = context;

    for (;;)
        if (member_pop(&self->callers, 2000, announce, self, &(struct error){}) < 0)
            clock_sleep(200 * MILLISECOND);
    return NULL;
}

static void refuse(const struct service *self, int fd, const char *subject)
{
    struct error why;

    error_set(&why, "%s does not serve %s", self->member->subject, subject);
    packet_send(fd, (struct packet){0, 0, PACKET_ERROR, (uint32_t)strlen(why.message), why.message},
                0, &(struct error){});
    close(fd);
}

/* A tunnel costs threads and a connection to the server, so only a few strangers get their answer.
 */
static void accept_caller(void *context, struct packet packet)
{
    struct service *self = context;
    struct tunnel_ends ends = {self->member, .address = self->address};
    struct fields fields = fields_of(packet);
    struct error err;
    pthread_t thread;

    if (!fields_read(&fields, "ti", &ends.peer, &ends.link))
        return;

    bool is_stranger = strcmp(ends.peer, self->member->subject) != 0 && !self->serves(ends.peer);
    if (is_stranger && clock_monotonic() - self->last_refusal < 50 * MILLISECOND)
        return;

    int fd = tunnel_open(ends, &thread, &err);
    if (fd < 0) {
        log_rarely("%s", err.message);
        return;
    }
    pthread_detach(thread);
    if (is_stranger) {
        self->last_refusal = clock_monotonic();
        refuse(self, fd, ends.peer);
    } else {
        self->accept(fd, ends.peer);
    }
}

static void stop_listening(void *, struct fields)
{
    log_line("out of memory for callers");
    loop_stop(EXIT_FAILURE);
}

int service_start(struct service *service, struct error *err)
{
    static const struct stream_handlers handlers = {accept_caller, .end = stop_listening};
    char name[LINK_NAME_SIZE];
    pthread_t thread;
    int pair[2];

    service->address = random_positive();
    if (!doorway_open(link_socket_name(service->address, name), accept_own, service, err) ||
        tunnel_subscribe_to_callers(service->member, service->address, &service->callers, err) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_system(err, "cannot make a socket");
    service->arrivals = pair[1];
    if (!stream_open(pair[0], &handlers, service, err))
        return -1;
    if (spawn_thread(&thread, await_callers, service, err) < 0)
        return -1;
    pthread_detach(thread);
    return 0;
}
