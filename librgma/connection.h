/* Calls to one server, over one kept connection. Use it from one thread at a time. */
#pragma once

#include "librgma/reply.h"

#include <stdint.h>

struct connection;

/* A NULL `url` means $RGMA_URL. Nothing is sent yet. */
struct connection *connection_open(const char *url, struct error *err);
void connection_close(struct connection *connection); /* accepts NULL */
/* How long a call may take in all. By default 300 s. */
void connection_set_patience(struct connection *connection, int64_t patience);

/* A call is connection_begin(), its parameters, then connection_send(). */
void connection_begin(struct connection *connection, const char *servlet, const char *operation);
void connection_add_text(struct connection *connection, const char *name, const char *value);
void connection_add_number(struct connection *connection, const char *name, int64_t value);

/* `frames` is the request's body, or NULL. An error reply from the server is a failure. */
int connection_send(struct connection *connection, const struct buffer *frames, struct error *err);
/* Valid until the next call. */
const struct reply *connection_reply(const struct connection *connection);

/* Sends a call that creates a resource. Returns its id, or -1. */
int connection_send_for_id(struct connection *connection, struct error *err);
/* Begins a call on a resource. */
void connection_begin_on(struct connection *connection, const char *servlet, const char *operation,
                         int id);
