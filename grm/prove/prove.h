/* PROVE's server: shows a trace, which may be growing, to a browser on this host. */
#pragma once

#include "common/base/error.h"

struct prove;

/* Starts its threads. `port` is 0 for any free one. Borrows `path`. */
struct prove *prove_start(const char *path, int port, struct error *err);
/* Holds the token, without which nothing is served. */
const char *prove_url(const struct prove *prove);
void prove_stop(struct prove *prove); /* accepts NULL */
