/* A static query: a thread for each on-demand producer asks its handler, and the rows are checked
 * against the rules as the client takes them. */
#pragma once

#include "common/tls/stream.h"
#include "consumer/mediator.h"

/* Borrows `mediator` and `tls`. */
struct answer *static_query_open(struct mediator *mediator, struct tls_host *tls, const char *sql,
                                 struct error *err);
