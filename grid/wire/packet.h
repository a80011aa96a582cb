/* What the grid's processes say to each other, and the dispatcher to its user. A packet is four
 * little-endian numbers of 32 bits, in the order below, and then its payload. */
#pragma once

#include "common/base/buffer.h"

#include <stdint.h>

#define PACKET_MAX_SIZE ((size_t)16 << 20)
enum { PACKET_HEAD_SIZE = 16 };

/* The letters say which fields a payload has; see fields.h. */
enum packet_type {
    /* The dispatcher's. Their payloads are plain bytes. */
    PACKET_NEWTASK,
    PACKET_DATA,
    PACKET_BROADCAST,
    PACKET_DONE,
    PACKET_TERMINATE,
    PACKET_BARRIER,
    PACKET_ERROR,
    PACKET_RESTART,
    PACKET_PUBLIC_COUNT,

    /* Between a farm and whatever runs its task; these have DATA, DONE and TERMINATE too. */
    PACKET_ASK = 32, /* for a place: cores, memory, disk, seconds, price; iiiii */
    PACKET_QUEUED,
    PACKET_GRANT,
    PACKET_START,  /* number, count, and each argument; iit... */
    PACKET_LIMITS, /* for the warden: cores, memory, disk, seconds, processes; iiiii */
    PACKET_FILE,   /* name, size, whether it is a program, digest; tiib */
    PACKET_NEED,   /* the file whose number is in `task` */
    PACKET_CHUNK,  /* of that file, or of the last result */
    PACKET_STDERR, /* bytes */
    PACKET_TAKEN,  /* how much more of its input a task has read; i */
    PACKET_CALL,   /* bytes to or from the caller at a task's door, whose number is in `computation`
                    */
    PACKET_HANG_UP, /* on that caller */
    PACKET_PAUSE,   /* whether the task stands still for want of credits; i */
    PACKET_EXIT,    /* its status; i */

    /* To a space, and its answers. */
    PACKET_LOCATE = 64, /* only at a door: a space's name. The answer is iii for each part */
    PACKET_HELLO,       /* a space's name, and the address of one of its parts; ti */
    PACKET_BYE,
    PACKET_PUT, /* these six are a `struct space_request` */
    PACKET_READ,
    PACKET_TAKE,
    PACKET_FINISH,
    PACKET_RELEASE,
    PACKET_RENEW,
    PACKET_YES, /* a tuple's number, its lease's secret, and the tuple; iib */
    PACKET_NO,

    /* To the bank, and its answers. A meter's number is in `task`. */
    PACKET_METER = 96, /* its secret, payer, payee, work, and rate; ittti. To an engine: its secret
                          and work; it */
    PACKET_UNMETER,
    PACKET_GO,
    PACKET_HALT, /* why */
};

struct packet {
    uint32_t computation, task, type, size;
    const char *payload; /* NULL if it is larger than PACKET_MAX_SIZE */
};

void packet_append(struct buffer *out, struct packet packet);
/* `bytes` must have a head. The payload is taken to follow it. */
struct packet packet_at(const char *bytes);
/* The payload as text, for a message; it may be cut short. */
int packet_as_error(struct packet packet, struct error *err);

/* These two wait, for at most `patience` nanoseconds of silence, and are for sockets. A packet that
 * was received lasts as long as `room`. */
int packet_send(int fd, struct packet packet, int64_t patience, struct error *err);
int packet_receive(int fd, struct buffer *room, struct packet *packet, int64_t patience,
                   struct error *err);
