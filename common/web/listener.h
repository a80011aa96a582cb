#pragma once

#include "common/base/error.h"

/* Listens at a host's name or address; "" or "*" is all addresses. A *port of 0 is any free one,
 * and is filled in. */
int listener_open(const char *host, int *port, struct error *err);
