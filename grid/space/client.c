#include "grid/space/client.h"

#include "common/base/file.h"
#include "common/base/number.h"
#include "common/base/random.h"
#include "grid/space/parts.h"
#include "grid/task/door.h"

#include <stdio.h>

/* For a space to appear at all, and for one that was there to come back. */
#define STARTING_PATIENCE (3 * SECOND)
#define PATIENCE (60 * SECOND)
#define RETRY_PAUSE (50 * MILLISECOND)
#define LOCATING_PERIOD (2 * SECOND)
enum { ONE_PARTS_WAIT_MS = 1000, EACH_PARTS_WAIT_MS = 100 };

/* A space is running, so the user's own server is too, if that is where it is. */
static const struct site *find_site(struct error *err)
{
    char folder[PATH_MAX], url[PATH_MAX + 40];

    if (site_is_named())
        return site_find(NULL, err);
    if (file_own_data_folder(folder, err) < 0)
        return NULL;
    snprintf(url, sizeof url, UNIX_SCHEME "%s/" SOCKET_NAME, folder);
    return site_find(url, err);
}

/* Returns 1 for yes, 0 for no, or -1. */
static int converse(struct space_client *self, int fd, enum packet_type type, int64_t patience,
                    struct fields *answer, struct error *err)
{
    struct packet packet = {0, 0, type, (uint32_t)self->out.size, self->out.data};

    if (buffer_check(&self->out, err) < 0 || packet_send(fd, packet, patience, err) < 0 ||
        packet_receive(fd, &self->in, &packet, patience, err) < 0)
        return -1;
    *answer = fields_of(packet);
    return packet.type == PACKET_ERROR ? packet_as_error(packet, err) : packet.type == PACKET_YES;
}

static int knock(struct error *err)
{
    int fd = door_knock(DOOR_SPACE);

    return fd < 0 ? error_set(err, "cannot reach the task's submitter: %s", strerror(errno)) : fd;
}

static int ask_for_parts(struct space_client *self, struct fields *parts, struct error *err)
{
    buffer_clear(&self->out);
    if (door_is_only_way()) {
        int fd = knock(err);

        fields_append(&self->out, "t", self->name);

        int status = fd < 0 ? -1 : converse(self, fd, PACKET_LOCATE, PATIENCE, parts, err);
        file_close(fd);
        return status;
    }
    if ((!self->member.subject &&
         member_join(&self->member, self->site ? self->site : find_site(err), err) < 0) ||
        parts_locate(&self->member, self->owner, self->name, &self->out, err) < 0)
        return -1;
    *parts = (struct fields){self->out.data, self->out.size};
    return 0;
}

static void disconnect(struct part *part)
{
    file_close(part->fd);
    link_end(&part->link);
    part->fd = -1;
}

static struct part *find_part(struct space_client *self, int64_t number)
{
    for (size_t i = 0; i < self->parts.count; i++)
        if (self->parts.items[i].number == number)
            return &self->parts.items[i];
    return NULL;
}

/* A part that is connected stays, whatever the server says. */
static int locate(struct space_client *self, struct error *err)
{
    struct fields listing;

    self->located = clock_monotonic();
    if (ask_for_parts(self, &listing, err) < 0)
        return -1;
    for (size_t i = 0; i < self->parts.count; i++)
        self->parts.items[i].is_listed = self->parts.items[i].fd >= 0;
    for (struct part found = {.fd = -1, .is_listed = true};
         fields_read(&listing, "iii", &found.number, &found.address, &found.depth);) {
        struct part *known = find_part(self, found.number);

        if (known && known->fd < 0)
            *known = found;
        else if (!known && !ARRAY_PUSH(self->parts, found))
            return error_no_memory(err);
    }
    return 0;
}

static int connect_to(struct space_client *self, struct part *part, struct error *err)
{
    if (part->fd >= 0)
        return 0;
    part->fd = door_is_only_way() ? knock(err)
                                  : link_connect(&part->link, &self->member,
                                                 self->owner ? self->owner : self->member.subject,
                                                 part->address, err);
    buffer_clear(&self->out);
    fields_append(&self->out, "ti", self->name, part->address);
    /* A part that has died is listed for a while, and one that has restarted soon has a new
     * address. */
    if (part->fd >= 0 && converse(self, part->fd, PACKET_HELLO, self->greeting_patience,
                                  &(struct fields){}, err) >= 0) {
        self->has_met = true;
        return 0;
    }
    disconnect(part);
    part->is_listed = false;
    self->greeting_patience = MIN(2 * self->greeting_patience, SERVER_PATIENCE);
    return -1;
}

/* Once a request may have arrived, only that part can tell what became of it. */
static int call(struct space_client *self, int64_t number, enum packet_type type,
                struct space_request request, struct space_answer *answer, struct error *err)
{
    int64_t deadline = 0, tuple, secret;
    struct fields payload;

    request.client = self->id;
    request.number = ++self->requests;
    for (;; clock_sleep(RETRY_PAUSE), locate(self, &(struct error){})) {
        struct part *part = find_part(self, number);
        int status = part && part->is_listed
                         ? connect_to(self, part, err)
                         : error_temporary(err, "the space %s is not running", self->name);

        if (status == 0) {
            buffer_clear(&self->out);
            space_request_append(&self->out, &request);
            status = converse(self, part->fd, type, PATIENCE, &payload, err);
        }
        if (status > 0 && !fields_read(&payload, "iib", &tuple, &secret, &answer->tuple))
            return error_set(err, "the space's answer is malformed");
        if (status > 0)
            answer->lease =
                (struct rgmagrid_lease){(uint64_t)number, (uint64_t)tuple, (uint64_t)secret};
        if (status >= 0 || err->kind == ERROR_PERMANENT)
            return status;
        if (part)
            disconnect(part);
        deadline = deadline ? deadline : clock_monotonic() + PATIENCE;
        if (clock_monotonic() > deadline)
            return error_prefix(err, "it is not known whether this took effect");
    }
}

/* Returns how many parts are connected afterwards, which is at least one; or -1. */
static int connect_to_all(struct space_client *self, struct error *err)
{
    int64_t start = clock_monotonic();

    for (bool is_due = start - self->located > LOCATING_PERIOD;; is_due = true) {
        int status = is_due ? locate(self, err) : 0, count = 0;

        if (status == 0)
            error_temporary(err, "no space %s is running", self->name);
        for (size_t i = 0; i < self->parts.count; i++)
            count +=
                self->parts.items[i].is_listed && connect_to(self, &self->parts.items[i], err) == 0;
        if (count)
            return count;
        if (err->kind == ERROR_PERMANENT ||
            clock_monotonic() - start > (self->has_met ? PATIENCE : STARTING_PATIENCE))
            return -1;
        clock_sleep(RETRY_PAUSE);
    }
}

/* The next in turn that is connected and at least that deep; or 0. */
static int64_t next_part(struct space_client *self, int64_t depth)
{
    for (size_t i = 0; i < self->parts.count; i++) {
        const struct part *part = &self->parts.items[self->turn++ % self->parts.count];

        if (part->fd >= 0 && part->depth >= depth)
            return part->number;
    }
    return 0;
}

static int put(struct space_client *self, struct space_request request, struct space_answer *answer,
               struct error *err)
{
    int64_t depth = INT64_MIN;

    if (connect_to_all(self, err) < 0)
        return -1;
    for (size_t i = 0; i < self->parts.count; i++)
        if (self->parts.items[i].fd >= 0)
            depth = MAX(depth, self->parts.items[i].depth);
    return call(self, next_part(self, depth), PACKET_PUT, request, answer, err);
}

/* It asks each part in turn, and waits a little at the last. */
static int find(struct space_client *self, enum packet_type type, struct space_request request,
                struct space_answer *answer, struct error *err)
{
    int64_t start = clock_monotonic(), wait = request.wait_ms < 0 ? INT64_MAX : request.wait_ms;

    for (;; self->turn++) {
        int count = connect_to_all(self, err), status = MIN(count, 0);
        int64_t left = MAX(wait - (clock_monotonic() - start) / MILLISECOND, 0);

        for (int i = 1; status == 0 && i <= count; i++) {
            request.wait_ms =
                i < count ? 0 : MIN(left, count > 1 ? EACH_PARTS_WAIT_MS : ONE_PARTS_WAIT_MS);
            status = call(self, next_part(self, INT64_MIN), type, request, answer, err);
        }
        if (status || !left)
            return status;
    }
}

int space_ask(struct space_client *client, enum packet_type type, struct space_request request,
              int64_t part, struct space_answer *answer, struct error *err)
{
    bool finds = type == PACKET_READ || type == PACKET_TAKE;

    if (!client->id) {
        if (space_check_name(client->name, err) < 0)
            return -1;
        client->id = random_positive();
        client->turn = (size_t)client->id >> 1;
        client->located = INT64_MIN / 2;
    }
    client->greeting_patience = 500 * MILLISECOND;
    if ((finds || type == PACKET_PUT || request.fields.size) &&
        tuple_check(request.fields, finds, err) < 0)
        return -1;
    if (finds || type == PACKET_PUT)
        return finds ? find(client, type, request, answer, err) : put(client, request, answer, err);
    if (!find_part(client, part) && connect_to_all(client, err) < 0)
        return -1;
    return call(client, part, type, request, answer, err);
}

void space_client_free(struct space_client *client)
{
    for (size_t i = 0; i < client->parts.count; i++) {
        struct part *part = &client->parts.items[i];

        if (part->fd >= 0)
            packet_send(part->fd, (struct packet){.type = PACKET_BYE}, SECOND, &(struct error){});
        disconnect(part);
    }
    free(client->parts.items);
    free(client->member.subject);
    buffer_free(&client->out);
    buffer_free(&client->in);
}
