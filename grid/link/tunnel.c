#include "grid/link/tunnel.h"

#include "common/base/file.h"
#include "common/base/number.h"
#include "grid/link/board.h"

#include <inttypes.h>
#include <openssl/evp.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#define TABLE "grid.Packet"
#define ROW_BYTES (192 * KIB)
#define WINDOW (2 * MIB)
#define BEAT SECOND
#define SILENCE (6 * SECOND)

/* What the receiving thread has found. */
struct news {
    struct buffer bytes; /* not yet passed on */
    int64_t rows, acknowledged, heard;
    bool has_ended;
};

struct tunnel {
    struct tunnel_ends ends;
    int fd, bell;
    struct subscriber subscriber;
    struct board board;
    int64_t rows, sent, passed, told, spoke;
    struct buffer predicate, text;
    atomic_bool stops;
    pthread_mutex_t lock;
    struct news news;
    char peer[];
};

static void decode(struct news *news, const char *text)
{
    size_t size = strlen(text);
    char *room =
        news->bytes.size + size < 2 * WINDOW ? buffer_reserve(&news->bytes, size + 1) : NULL;
    int count =
        room ? EVP_DecodeBlock((unsigned char *)room, (const unsigned char *)text, (int)size) : -1;

    news->has_ended |= count < 0;
    if (count >= 3)
        news->bytes.size += (size_t)count - (text[size - 1] == '=') - (text[size - 2] == '=');
}

static void take_row(void *context, const struct value *row)
{
    struct tunnel *self = context;
    struct news *news = &self->news;

    pthread_mutex_lock(&self->lock);
    news->has_ended |= row[0].integer > news->rows;
    if (row[0].integer == news->rows && !news->has_ended) {
        news->rows++;
        news->acknowledged = row[1].integer;
        news->heard = clock_monotonic();
        if (row[2].type == VALUE_TEXT)
            decode(news, row[2].text);
        else
            news->has_ended = true;
    }
    pthread_mutex_unlock(&self->lock);
    eventfd_write(self->bell, 1);
}

static void *receive(void *context)
{
    struct tunnel *self = context;

    while (!self->stops)
        if (member_pop(&self->subscriber, 1000, take_row, self, &(struct error){}) < 0)
            clock_sleep(100 * MILLISECOND);
    return NULL;
}

static int64_t far_address(const struct tunnel_ends *ends)
{
    return ends->calls ? ends->address : ends->link;
}

/* NULL `bytes` are the end. Whatever the server cannot take now goes with the next row. */
static bool say(struct tunnel *self, const char *bytes, size_t size)
{
    const struct tunnel_ends *ends = &self->ends;
    unsigned char *text = (unsigned char *)buffer_reserve(&self->text, 4 * size / 3 + 8);
    struct error err;

    if (!text)
        return false;
    EVP_EncodeBlock(text, (const unsigned char *)bytes, (int)size);
    self->sent += (int64_t)size;
    self->told = self->passed;
    self->spoke = clock_monotonic();
    return board_add(&self->board, TABLE,
                     ROW(value_text(ends->member->subject), value_text(self->peer),
                         value_integer(far_address(ends)), value_integer(ends->link),
                         value_integer(self->rows), value_integer(self->passed),
                         value_text(bytes ? (char *)text : NULL)),
                     &err) == 0 &&
           (self->rows++, board_send(&self->board, &err) == 0 || err.kind == ERROR_TEMPORARY);
}

/* Passes on what it can, and says what to wait for. False once the connection is over. */
static bool deliver(struct tunnel *self, short *events)
{
    struct news *news = &self->news;

    pthread_mutex_lock(&self->lock);
    ssize_t count = news->bytes.size ? send(self->fd, news->bytes.data, news->bytes.size,
                                            MSG_NOSIGNAL | MSG_DONTWAIT)
                                     : 0;
    if (count < 0 && errno != EAGAIN) /* what it wrote before it left is still to be sent */
        count = (ssize_t)news->bytes.size;
    if (count > 0) {
        memmove(news->bytes.data, news->bytes.data + count, news->bytes.size -= (size_t)count);
        self->passed += count;
    }

    bool has_room = news->rows && news->acknowledged > self->sent - (int64_t)WINDOW;
    bool goes_on = news->has_ended ? news->bytes.size : clock_monotonic() - news->heard < SILENCE;
    *events = (short)((has_room ? POLLIN : 0) | (news->bytes.size ? POLLOUT : 0));
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static bool carry_some(struct tunnel *self, char bytes[ROW_BYTES])
{
    struct pollfd both[] = {{self->fd, 0, 0}, {self->bell, POLLIN, 0}};

    if (!deliver(self, &both->events))
        return false;
    if ((clock_monotonic() - self->spoke >= BEAT ||
         self->passed - self->told > (int64_t)WINDOW / 4) &&
        !say(self, "", 0))
        return false;
    poll(both, 2, (int)(BEAT / MILLISECOND / 2));
    eventfd_read(self->bell, &(eventfd_t){});
    if (!(both->events & POLLIN))
        return !(both->revents & POLLHUP);

    ssize_t count = recv(self->fd, bytes, ROW_BYTES, MSG_DONTWAIT);
    return count > 0 ? say(self, bytes, (size_t)count) : count < 0 && errno == EAGAIN;
}

/* The caller's first row was the service's to read. */
static int prepare(struct tunnel *self, struct error *err)
{
    const struct tunnel_ends *ends = &self->ends;
    const char *own = ends->member->subject;
    struct buffer sql = {};

    self->news.rows = !ends->calls;
    self->news.heard = clock_monotonic();
    member_spell(&self->predicate, "WHERE Owner = ? AND Recipient = ?", own, self->peer);
    buffer_printf(&self->predicate, " AND Address = %" PRId64 " AND Link = %" PRId64,
                  far_address(ends), ends->link);
    self->board = (struct board){ends->member, .predicate = buffer_text(&self->predicate)};
    member_spell(&sql,
                 "SELECT Number, Received, Data FROM " TABLE " WHERE Owner = ? AND Recipient = ?",
                 self->peer, own);
    buffer_printf(&sql, " AND Address = %" PRId64 " AND Link = %" PRId64,
                  ends->calls ? ends->link : ends->address, ends->link);
    return member_subscribe(ends->member, &self->subscriber, QUERY_CONTINUOUS, &sql, err);
}

static void free_tunnel(struct tunnel *self)
{
    file_close(self->fd);
    file_close(self->bell);
    buffer_free(&self->news.bytes);
    buffer_free(&self->predicate);
    buffer_free(&self->text);
    free(self);
}

static void *carry(void *context)
{
    struct tunnel *self = context;
    char bytes[ROW_BYTES];
    struct error err;
    pthread_t receiver;

    if (prepare(self, &err) == 0 && say(self, "", 0) &&
        pthread_create(&receiver, NULL, receive, self) == 0) {
        while (carry_some(self, bytes))
            continue;
        shutdown(self->fd, SHUT_RDWR);
        say(self, NULL, 0);
        self->stops = true;
        remote_signal(&self->subscriber.remote, "abort", NULL, &err);
        pthread_join(receiver, NULL);
    }
    remote_end(&self->subscriber.remote, "close", &err);
    subscriber_free(&self->subscriber);
    board_close(&self->board, true);
    free_tunnel(self);
    return NULL;
}

int tunnel_open(struct tunnel_ends ends, pthread_t *thread, struct error *err)
{
    struct tunnel *self = calloc(1, sizeof *self + strlen(ends.peer) + 1);
    int pair[2] = {-1, -1};
    sigset_t all, before;

    if (!self)
        return error_no_memory(err);
    self->ends = ends;
    memcpy(self->peer, ends.peer, strlen(ends.peer) + 1);
    pthread_mutex_init(&self->lock, NULL);
    self->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

    bool failed = self->bell < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0;
    self->fd = pair[1];
    sigfillset(&all); /* signals are the host program's */
    pthread_sigmask(SIG_SETMASK, &all, &before);
    failed = failed || (errno = pthread_create(thread, NULL, carry, self));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failed)
        return pair[0];
    error_system(err, "cannot make a connection");
    file_close(pair[0]);
    free_tunnel(self);
    return -1;
}

int tunnel_subscribe_to_callers(const struct member *member, int64_t address,
                                struct subscriber *subscriber, struct error *err)
{
    struct buffer sql = {};

    member_spell(&sql, "SELECT Owner, Link FROM " TABLE " WHERE Recipient = ?", member->subject);
    buffer_printf(&sql, " AND Address = %" PRId64 " AND Number = 0", address);
    return member_subscribe(member, subscriber, QUERY_CONTINUOUS, &sql, err);
}
