/* A history or a latest query. Its snapshots are taken at once, and its rows are worked out as
 * the client asks for them. */
#pragma once

#include "consumer/mediator.h"

/* Borrows `mediator`. */
struct answer *one_time_open(struct mediator *mediator, const char *sql, struct error *err);
