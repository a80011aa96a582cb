/* One call to a server. Any thread may make one. */
#pragma once

#include "librgma/reply.h"
#include "librgma/site.h"

#include <stdint.h>

/* Start with it zeroed but for `operation`, and `servlet` unless a remote fills that in. */
struct request {
    const char *servlet, *operation;
    struct buffer parameters;
    const struct buffer *frames; /* the body; NULL to send the parameters there */
    int64_t patience;            /* for the whole call; 0 for 300 s */
    bool lacks_text;             /* a parameter was NULL */
};

void request_add_text(struct request *request, const char *name, const char *value);
void request_add_number(struct request *request, const char *name, int64_t value);

/* `id` is the resource's, or negative. An error reply from the server is a failure. `reply` starts
 * zeroed, may be used again, and is the caller's to free. */
int request_send(const struct request *request, const struct site *site, int id,
                 struct reply *reply, struct error *err);
/* Sends a request for no resource to the server that the settings name, and frees the request. */
int request_send_once(struct request *request, struct reply *reply, struct error *err);

static inline void request_free(struct request *request)
{
    buffer_free(&request->parameters);
}
