/* How much of each good a server has for its users. */
#pragma once

#include "common/base/ration.h"
#include "server/settings.h"

enum { MAX_BUSY_REQUESTS = 500 };

void capacities_set(struct rations *rations, const struct server_settings *settings);
/* Call it now and then. `database_path` is NULL for a server that keeps nothing. */
void capacities_follow_disk(struct rations *rations, const struct server_settings *settings,
                            const char *database_path);
