/* On the user's own server, one primary producer always has the store KEPT_STORE open, so that its
 * rows answer queries after a restart. Every client that asks for that store shares the producer.
 */
#pragma once

#include "server/servlet.h"

/* Makes it, before any client can call; later calls keep it alive. Returns its id, or -1. */
int keeper_obtain(struct services *services, struct error *err);
