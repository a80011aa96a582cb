/* On the user's own server, one primary producer always has the store KEPT_STORE open, so that its
 * rows answer queries after a restart. Every client that asks for that store shares the producer.
 */
#pragma once

#include "server/servlet.h"

/* Call it before any client can. Returns the producer's id, or -1. */
int keeper_start(struct services *services, struct error *err);
void keeper_keep_alive(struct services *services);
