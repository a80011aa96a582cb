/* On the user's own server, one primary producer always has the store KEPT_STORE open, so that its
 * rows answer queries after a restart. Every client that asks for that store is its guest. */
#pragma once

#include "server/servlet.h"

/* Call it before any client can. */
int keeper_start(struct services *services, struct error *err);
