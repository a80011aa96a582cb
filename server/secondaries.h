/* Keeps a secondary producer running for each of a folder's rgma-sp files. */
#pragma once

#include "server/servlet.h"

/* Start with it zeroed, and use it from one thread. */
struct secondaries {
    struct map by_name; /* of the file */
};

/* Starts, restarts and stops producers to suit the folder, and logs what goes wrong. */
void secondaries_tend(struct secondaries *all, struct services *services, const char *folder);
void secondaries_free(struct secondaries *all);
