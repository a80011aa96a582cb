#include "grid/farm/errand.h"

#include "common/base/file.h"
#include "grid/link/link.h"
#include "grid/space/parts.h"
#include "grid/space/tuple.h"
#include "grid/wire/pump.h"

struct errand {
    const struct errand_terms *terms;
    int fd;
    struct buffer request, parts;
};

/* Any other address could be one of the submitter's engines. */
static bool has_address(struct fields parts, int64_t wanted)
{
    for (int64_t address; fields_read(&parts, "iii", &(int64_t){}, &address, &(int64_t){});)
        if (address == wanted)
            return true;
    return false;
}

static void join(struct errand *self, struct packet hello, int64_t address)
{
    const struct errand_terms *terms = self->terms;
    struct link link = {};
    struct error err;
    int space = link_connect(&link, terms->member,
                             terms->owner ? terms->owner : terms->member->subject, address, &err);

    if (space >= 0 && packet_send(space, hello, SERVER_PATIENCE, &err) == 0)
        pump_between(self->fd, space);
    file_close(space);
    link_end(&link);
}

static int serve(struct errand *self, struct error *err)
{
    const struct errand_terms *terms = self->terms;
    struct packet packet;
    const char *name;
    int64_t address = 0;

    if (packet_receive(self->fd, &self->request, &packet, SERVER_PATIENCE, err) < 0)
        return -1;

    struct fields fields = fields_of(packet);
    if (!fields_read(&fields, "t", &name) ||
        (packet.type != PACKET_LOCATE &&
         (packet.type != PACKET_HELLO || !fields_read(&fields, "i", &address))))
        return error_set(err, "the request is malformed");
    if (space_check_name(name, err) < 0)
        return -1;
    if (!terms->space || !space_holds(terms->space, name))
        return error_set(err,
                         "a task may use the space %s only if it was submitted with --space %s",
                         name, name);
    if (parts_locate(terms->member, terms->owner, name, &self->parts, err) < 0)
        return -1;
    if (packet.type == PACKET_LOCATE)
        return packet_send(
            self->fd,
            (struct packet){0, 0, PACKET_YES, (uint32_t)self->parts.size, self->parts.data},
            SERVER_PATIENCE, err);
    if (has_address((struct fields){self->parts.data, self->parts.size}, address))
        join(self, packet, address);
    return 0;
}

/* A temporary failure is told by hanging up, and the client then tries again. */
static void *run(void *context)
{
    struct errand *self = context;
    struct error err;

    if (serve(self, &err) < 0 && err.kind == ERROR_PERMANENT)
        packet_send(self->fd,
                    (struct packet){0, 0, PACKET_ERROR, (uint32_t)strlen(err.message), err.message},
                    SERVER_PATIENCE, &(struct error){});
    file_close(self->fd);
    buffer_free(&self->request);
    buffer_free(&self->parts);
    free(self);
    return NULL;
}

int errand_start(const struct errand_terms *terms, struct error *err)
{
    struct errand *self = malloc(sizeof *self);
    pthread_t thread;

    if (!self)
        return error_system(err, "cannot start a thread");
    *self = (struct errand){.terms = terms};

    int fd = pump_start_thread(&thread, run, self, &self->fd, err);
    if (fd >= 0)
        pthread_detach(thread);
    return fd;
}
