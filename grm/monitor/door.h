/* The socket at which a job's processes attach to their local monitor, and wake it. */
#pragma once

#include "common/base/array.h"

#include <sys/types.h>

/* Start with it zeroed but for `listener` and `epoll`. */
struct door {
    int listener, epoll;
    ARRAY(int) callers; /* connections that have sent nothing yet */
    size_t turned_away; /* processes that believe they are traced */
};

struct arrival {
    int memfd, pidfd;
    pid_t pid;
};

/* Gives the next process that has attached. False once nobody else is waiting. */
bool door_admit(struct door *door, struct arrival *arrival);
/* Stops taking callers. Returns false, and goes on, if one has come meanwhile. */
bool door_close(struct door *door);
