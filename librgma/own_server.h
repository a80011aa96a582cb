/* The user's own server, which our commands use when no other is named. */
#pragma once

#include "common/base/error.h"

/* Starts it unless it is running, and names it in RGMA_URL. It then stays for some minutes at
 * least. Calling this again soon costs nothing. */
int own_server_reach(struct error *err);
