/* A monitor's part in a job whose events stay on their hosts until they are asked for. */
#pragma once

#include "grm/monitor/process.h"

typedef ARRAY(struct process *) process_array;

/* Start with it zeroed but for `courier`. */
struct collection {
    struct courier *courier;
    _Atomic int64_t asked,
        done;              /* the numbers of the newest requests, and of those answered by all */
    _Atomic int64_t heard; /* when the last came */
    int64_t serving, served;
    int64_t since; /* when it began to serve */
    bool is_holding;
    int watchdog_line;
    pid_t watchdog;
};

/* Starts a thread that waits for requests, and rings the courier's bell. It lasts as long as the
 * process. */
int collection_listen(struct collection *collection, struct error *err);
/* Call it before each sweep. It holds the processes, and lets them go on. */
void collection_tend(struct collection *collection, const process_array *processes);
/* Whatever else is under way. */
void collection_release(struct collection *collection, const process_array *processes);
