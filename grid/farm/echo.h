/* Keeps a task that runs again from saying twice what it has said. Its new output is held back
 * until it is as long as the old; if the two are the same so far, only the rest is passed on. */
#pragma once

#include "grid/farm/backlog.h"

/* A zeroed one has passed nothing on. */
struct echo {
    struct XXH64_state_s *passed, *held_hash;
    int64_t passed_size;
    bool is_holding;
    struct backlog held;
};

struct echo_listener {
    void (*take)(void *context, const char *bytes, size_t size);
    void (*start_again)(void *context); /* what it has taken does not count */
    void *context;
};

int echo_add(struct echo *echo, const char *bytes, size_t size, struct echo_listener listener,
             struct error *err);
/* The task is to run again. */
void echo_rewind(struct echo *echo);
/* It has ended. */
int echo_end(struct echo *echo, struct echo_listener listener, struct error *err);
void echo_free(struct echo *echo);
