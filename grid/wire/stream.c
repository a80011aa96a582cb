#include "grid/wire/stream.h"

#include "common/base/number.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
#define FULL MIB
#define MAX_UNSENT (64 * MIB)

struct stream {
    int fd;
    const struct stream_handlers *handlers; /* NULL once it is closed or finishing */
    void *context;
    struct event *readable, *writable;
    struct buffer in, out;
    size_t sent;    /* of `out` */
    size_t to_skip; /* of a packet that is too large */
    int calls;      /* of handlers, which are under way */
    bool is_closed, has_ended, cannot_write, is_paused;
};

static bool is_read(const struct stream *self)
{
    return self->handlers && (self->handlers->packet || self->handlers->bytes);
}

static void free_if_unused(struct stream *self)
{
    if (!self->is_closed || self->calls)
        return;
    if (self->readable)
        event_free(self->readable);
    if (self->writable)
        event_free(self->writable);
    close(self->fd);
    buffer_free(&self->in);
    buffer_free(&self->out);
    free(self);
}

static void end(struct stream *self)
{
    event_del(self->readable);
    if (self->handlers && !self->has_ended) {
        self->has_ended = true;
        self->handlers->end(self->context, (struct fields){self->in.data, self->in.size});
    }
}

static size_t hand_over_packet(struct stream *self, const char *bytes, size_t size)
{
    size_t skipped = MIN(self->to_skip, size);

    self->to_skip -= skipped;
    if (skipped || size < PACKET_HEAD_SIZE)
        return skipped;

    struct packet packet = packet_at(bytes);
    if (packet.payload && size - PACKET_HEAD_SIZE < packet.size)
        return 0;
    self->to_skip = packet.payload ? 0 : packet.size;
    self->handlers->packet(self->context, packet);
    return PACKET_HEAD_SIZE + (packet.payload ? packet.size : 0);
}

/* Returns whether anything came. */
static bool read_some(struct stream *self)
{
    char *room = buffer_reserve(&self->in, READ_SIZE);
    ssize_t count = room ? read(self->fd, room, READ_SIZE) : 0;
    size_t used = 0;

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        end(self);
    if (count <= 0)
        return false;
    self->in.size += (size_t)count;
    for (size_t more = 1; more && self->handlers && used < self->in.size; used += more)
        more =
            self->handlers->packet
                ? hand_over_packet(self, self->in.data + used, self->in.size - used)
                : self->handlers->bytes(self->context, self->in.data + used, self->in.size - used);
    if (used)
        memmove(self->in.data, self->in.data + used, self->in.size -= used);
    return true;
}

static void write_some(struct stream *self)
{
    ssize_t count = self->cannot_write || self->out.failed || !stream_unsent(self)
                        ? 0
                        : write(self->fd, self->out.data + self->sent, stream_unsent(self));

    self->sent += (size_t)MAX(count, 0);
    self->cannot_write |= count < 0 && errno != EAGAIN && errno != EINTR;
    self->out.failed |= stream_unsent(self) > MAX_UNSENT;
    if (self->cannot_write || self->out.failed) {
        self->out.size = self->sent = 0;
    } else if (self->sent > stream_unsent(self)) {
        memmove(self->out.data, self->out.data + self->sent, self->out.size -= self->sent);
        self->sent = 0;
    }
}

/* What the other side said before it left is still read. */
static void on_writable(struct stream *self)
{
    write_some(self);
    if (stream_unsent(self))
        event_add(self->writable, NULL);
    if (!self->handlers)
        self->is_closed |= !stream_unsent(self);
    else if (self->out.failed || (self->cannot_write && (self->has_ended || !is_read(self))))
        end(self);
    else if (self->handlers->sent)
        self->handlers->sent(self->context);
}

static void on_event(int, short what, void *context)
{
    struct stream *self = context;

    self->calls++;
    if (what & EV_READ)
        read_some(self);
    else
        on_writable(self);
    self->calls--;
    free_if_unused(self);
}

struct stream *stream_open(int fd, const struct stream_handlers *handlers, void *context,
                           struct error *err)
{
    struct stream *self = fd < 0 ? NULL : malloc(sizeof *self);

    if (self) {
        *self = (struct stream){fd, handlers, context,
                                event_new(loop_base(), fd, EV_READ | EV_PERSIST, on_event, self),
                                .writable = event_new(loop_base(), fd, EV_WRITE, on_event, self)};
        if (self->readable && self->writable && evutil_make_socket_nonblocking(fd) == 0 &&
            (!is_read(self) || event_add(self->readable, NULL) == 0))
            return self;
        stream_close(self);
    } else if (fd >= 0) {
        close(fd);
    }
    if (fd >= 0)
        error_no_memory(err);
    return NULL;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    stream->handlers = NULL;
    stream->is_closed = true;
    free_if_unused(stream);
}

void stream_finish(struct stream *stream)
{
    if (stream && stream_unsent(stream)) {
        stream->handlers = NULL;
        event_del(stream->readable);
    } else {
        stream_close(stream);
    }
}

void stream_pause(struct stream *stream, bool paused)
{
    if (!stream || stream->has_ended || paused == stream->is_paused)
        return;
    if ((stream->is_paused = paused))
        event_del(stream->readable);
    else
        event_add(stream->readable, NULL);
}

/* Something that is still writing must not keep it here, and a pipe holds at most 1 MB. */
void stream_drain(struct stream *stream)
{
    if (!stream)
        return;
    stream->calls++;
    for (size_t size = 0;
         size <= MIB && stream->handlers && !stream->has_ended && read_some(stream);)
        size += READ_SIZE;
    stream->calls--;
    free_if_unused(stream);
}

static void push(struct stream *self)
{
    if (!event_pending(self->writable, EV_WRITE, NULL) || stream_unsent(self) > MAX_UNSENT)
        write_some(self);
    if (self->cannot_write || self->out.failed)
        event_active(self->writable, EV_WRITE, 0);
    else if (stream_unsent(self))
        event_add(self->writable, NULL);
}

void stream_write(struct stream *stream, const void *bytes, size_t size)
{
    buffer_append(&stream->out, bytes, size);
    push(stream);
}

void stream_send(struct stream *stream, struct packet packet)
{
    packet_append(&stream->out, packet);
    push(stream);
}

void stream_say(struct stream *stream, enum packet_type type, uint32_t task, const char *letters,
                ...)
{
    struct buffer payload = {};
    va_list values;

    va_start(values, letters);
    fields_append_list(&payload, letters, values);
    va_end(values);
    stream->out.failed |= payload.failed;
    stream_send(stream, (struct packet){0, task, type, (uint32_t)payload.size, payload.data});
    buffer_free(&payload);
}

void stream_tell(struct stream *stream, enum packet_type type, uint32_t task, const char *text)
{
    stream_send(stream, (struct packet){0, task, type, (uint32_t)strlen(text), text});
}

size_t stream_unsent(const struct stream *stream)
{
    return stream->out.size - stream->sent;
}

bool stream_is_full(const struct stream *stream)
{
    return stream_unsent(stream) > FULL;
}

void stream_flush(struct stream *stream)
{
    for (write_some(stream); stream_unsent(stream); write_some(stream))
        poll(&(struct pollfd){stream->fd, POLLOUT, 0}, 1, -1);
}
