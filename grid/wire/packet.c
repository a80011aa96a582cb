#include "grid/wire/packet.h"

#include "common/base/clock.h"
#include "common/base/number.h"

#include <endian.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>

void packet_append(struct buffer *out, struct packet packet)
{
    uint32_t head[] = {htole32(packet.computation), htole32(packet.task), htole32(packet.type),
                       htole32(packet.size)};

    buffer_append(out, head, sizeof head);
    if (packet.size)
        buffer_append(out, packet.payload, packet.size);
}

struct packet packet_at(const char *bytes)
{
    uint32_t head[4];

    memcpy(head, bytes, sizeof head);
    return (struct packet){le32toh(head[0]), le32toh(head[1]), le32toh(head[2]), le32toh(head[3]),
                           le32toh(head[3]) <= PACKET_MAX_SIZE ? bytes + sizeof head : NULL};
}

int packet_as_error(struct packet packet, struct error *err)
{
    return error_set(err, "%.*s", (int)MIN(packet.size, sizeof err->message),
                     packet.payload ? packet.payload : "");
}

static int await(int fd, short event, int64_t patience, struct error *err)
{
    int ready = poll(&(struct pollfd){fd, event, 0}, 1, (int)MIN(patience / MILLISECOND, INT_MAX));

    return ready ? 0 : error_temporary(err, "there is no answer");
}

static int judge(ssize_t count, struct error *err)
{
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR))
               ? 0
               : error_temporary(err, "the connection has ended");
}

int packet_send(int fd, struct packet packet, int64_t patience, struct error *err)
{
    struct buffer out = {};

    packet_append(&out, packet);

    int status = buffer_check(&out, err);
    for (size_t done = 0; status == 0 && done < out.size;) {
        ssize_t count = send(fd, out.data + done, out.size - done, MSG_NOSIGNAL | MSG_DONTWAIT);

        if ((status = judge(count, err)) == 0 && count < 0)
            status = await(fd, POLLOUT, patience, err);
        done += (size_t)MAX(count, 0);
    }
    buffer_free(&out);
    return status;
}

static int fill(int fd, struct buffer *room, size_t size, int64_t patience, struct error *err)
{
    if (!buffer_reserve(room, size - room->size))
        return error_no_memory(err);
    for (bool is_due = room->size; room->size < size;) {
        if (!is_due && await(fd, POLLIN, patience, err) < 0)
            return -1;

        ssize_t count = recv(fd, room->data + room->size, size - room->size, MSG_DONTWAIT);
        if (judge(count, err) < 0)
            return -1;
        is_due = count > 0;
        room->size += (size_t)MAX(count, 0);
    }
    return 0;
}

int packet_receive(int fd, struct buffer *room, struct packet *packet, int64_t patience,
                   struct error *err)
{
    buffer_clear(room);
    if (fill(fd, room, PACKET_HEAD_SIZE, patience, err) < 0)
        return -1;
    if (!packet_at(room->data).payload)
        return error_set(err, "a packet is too large");
    if (fill(fd, room, PACKET_HEAD_SIZE + packet_at(room->data).size, patience, err) < 0)
        return -1;
    *packet = packet_at(room->data);
    return 0;
}
