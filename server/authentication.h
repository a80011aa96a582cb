/* Who is calling: the holder of a token, a user of the Unix socket, or a certificate's subject.
 * Nobody is anonymous. */
#pragma once

#include "server/servlet.h"

/* The result lasts through the request. */
struct caller *authenticate(const struct services *services, struct http_request *request,
                            struct error *err);
/* For http_options.free_state. */
void authentication_free(void *state);

/* Appends "unix:NAME@HOST". */
void append_unix_subject(struct buffer *out, uid_t user, const char *host);
