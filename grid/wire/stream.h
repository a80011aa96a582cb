/* A socket or a pipe in the event loop. Sending never waits. A handler is called only from the
 * loop, and may close any stream. */
#pragma once

#include "grid/wire/fields.h"
#include "grid/wire/loop.h"

struct stream;

/* With neither of the first two, it is only written. */
struct stream_handlers {
    void (*packet)(void *context, struct packet packet);
    /* Returns how many it has used. The rest come again, with more. */
    size_t (*bytes)(void *context, const char *bytes, size_t size);
    /* Nothing more will come. `rest` is what came and was not used. */
    void (*end)(void *context, struct fields rest);
    void (*sent)(void *context); /* may be NULL: what had to wait has gone, or some of it */
};

/* Takes over `fd`, and passes on the failure of a negative one. */
struct stream *stream_open(int fd, const struct stream_handlers *handlers, void *context,
                           struct error *err);
/* The next four accept NULL. */
void stream_close(struct stream *stream);
/* Closes it once all has been sent, and calls no handler any more. */
void stream_finish(struct stream *stream);
void stream_pause(struct stream *stream, bool paused);
/* Hands over what can be read at once, even while it is paused. */
void stream_drain(struct stream *stream);

/* A stream ends if 64 MB wait to be sent. */
void stream_write(struct stream *stream, const void *bytes, size_t size);
void stream_send(struct stream *stream, struct packet packet);
/* With a payload as fields_append() makes it, or of text. */
void stream_say(struct stream *stream, enum packet_type type, uint32_t task, const char *letters,
                ...);
void stream_tell(struct stream *stream, enum packet_type type, uint32_t task, const char *text);
size_t stream_unsent(const struct stream *stream);
/* Whether its sources should pause. */
bool stream_is_full(const struct stream *stream);
/* Waits until all is sent, or cannot be. */
void stream_flush(struct stream *stream);
