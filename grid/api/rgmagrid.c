#include "grid/include/rgmagrid.h"

#include "grid/space/client.h"
#include "grid/task/door.h"

struct rgmagrid_space {
    struct space_client client;
    struct buffer names, fields, found;
    struct error err;
};

struct rgmagrid_space *rgmagrid_open(const char *name, const char *owner)
{
    struct rgmagrid_space *space = calloc(1, sizeof *space);

    if (!space)
        return NULL;
    buffer_printf(&space->names, "%s%c%s", name ? name : "", 0, owner ? owner : "");
    space->client.name = buffer_text(&space->names);
    if (space->names.failed) {
        rgmagrid_close(space);
        return NULL;
    }
    space->client.owner = owner ? strchr(space->client.name, 0) + 1 : NULL;
    return space;
}

void rgmagrid_close(struct rgmagrid_space *space)
{
    if (!space)
        return;
    space_client_free(&space->client);
    buffer_free(&space->names);
    buffer_free(&space->fields);
    buffer_free(&space->found);
    free(space);
}

const char *rgmagrid_error(const struct rgmagrid_space *space)
{
    return space ? space->err.message : "out of memory";
}

static int encode(struct rgmagrid_space *space, const struct rgmagrid_field *fields, int count)
{
    buffer_clear(&space->fields);
    if (count < 0 || count > RGMAGRID_MAX_FIELDS || (count && !fields))
        return error_set(&space->err, "a tuple has from 1 to %d fields", RGMAGRID_MAX_FIELDS);
    for (int i = 0; i < count; i++) {
        bool is_string = fields[i].type == RGMAGRID_TEXT || fields[i].type == RGMAGRID_BYTES;

        if (is_string && !fields[i].data && (fields[i].size || fields[i].type == RGMAGRID_TEXT))
            return error_set(&space->err, "field %d is null", i + 1);
        if (is_string && fields[i].size > TUPLE_MAX_SIZE)
            return error_set(&space->err, "a tuple has at most %zu MB", TUPLE_MAX_SIZE >> 20);
        field_append(&space->fields, fields[i]);
    }
    return buffer_check(&space->fields, &space->err);
}

/* The tuple is copied, so that its text can go into the next request. */
static int hand_out(struct rgmagrid_space *space, struct space_answer answer,
                    struct rgmagrid_tuple *found)
{
    buffer_clear(&space->found);
    buffer_append(&space->found, answer.tuple.at, answer.tuple.size);

    struct fields copy = {space->found.data, space->found.size};
    found->lease = answer.lease;
    for (found->count = 0;
         found->count < RGMAGRID_MAX_FIELDS && field_next(&copy, &found->fields[found->count]);)
        found->count++;
    return buffer_check(&space->found, &space->err) < 0 ? -1 : 1;
}

struct call {
    enum packet_type type;
    const struct rgmagrid_field *fields;
    int count;
    int64_t wait_ms, lease_ms;
    struct rgmagrid_lease lease;
    struct rgmagrid_tuple *found;
};

static int ask(struct rgmagrid_space *space, struct call call)
{
    struct space_answer answer;

    if (!space || encode(space, call.fields, call.count) < 0)
        return -1;

    struct space_request request = {.tuple = (int64_t)call.lease.tuple,
                                    .secret = (int64_t)call.lease.secret,
                                    .wait_ms = call.wait_ms,
                                    .lease_ms = call.lease_ms,
                                    .fields = {space->fields.data, space->fields.size}};
    int status = space_ask(&space->client, call.type, request, (int64_t)call.lease.part, &answer,
                           &space->err);
    return status > 0 && call.found ? hand_out(space, answer, call.found) : status;
}

int rgmagrid_put(struct rgmagrid_space *space, const struct rgmagrid_field *fields, int count)
{
    return ask(space, (struct call){PACKET_PUT, fields, .count = count}) < 0 ? -1 : 0;
}

int rgmagrid_read(struct rgmagrid_space *space, const struct rgmagrid_field *pattern, int count,
                  int64_t wait_ms, struct rgmagrid_tuple *found)
{
    return ask(space, (struct call){PACKET_READ, pattern, count, wait_ms, .found = found});
}

int rgmagrid_take(struct rgmagrid_space *space, const struct rgmagrid_field *pattern, int count,
                  int64_t wait_ms, int64_t lease_ms, struct rgmagrid_tuple *found)
{
    return ask(space,
               (struct call){PACKET_TAKE, pattern, count, wait_ms, lease_ms, .found = found});
}

int rgmagrid_finish(struct rgmagrid_space *space, struct rgmagrid_lease lease,
                    const struct rgmagrid_field *result, int count)
{
    return ask(space, (struct call){PACKET_FINISH, result, count, .lease = lease});
}

int rgmagrid_release(struct rgmagrid_space *space, struct rgmagrid_lease lease)
{
    return ask(space, (struct call){PACKET_RELEASE, .lease = lease});
}

int rgmagrid_renew(struct rgmagrid_space *space, struct rgmagrid_lease lease, int64_t lease_ms)
{
    return ask(space, (struct call){PACKET_RENEW, .lease_ms = lease_ms, .lease = lease});
}

int rgmagrid_barrier(void)
{
    return door_await_barrier();
}
