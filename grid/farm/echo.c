#include "grid/farm/echo.h"

#include "common/base/number.h"

#include <xxhash.h>

static int add_to_hash(XXH64_state_t **state, const char *bytes, size_t size, struct error *err)
{
    if (!*state && (*state = XXH64_createState()))
        XXH64_reset(*state, 0);
    return *state && XXH64_update(*state, bytes, size) == XXH_OK ? 0 : error_no_memory(err);
}

static void forget_held(struct echo *self)
{
    XXH64_freeState(self->held_hash);
    self->held_hash = NULL;
    backlog_free(&self->held);
}

int echo_end(struct echo *echo, struct echo_listener listener, struct error *err)
{
    int status = 0;

    if (echo->is_holding && (echo->held.size != echo->passed_size ||
                             XXH64_digest(echo->held_hash) != XXH64_digest(echo->passed))) {
        listener.start_again(listener.context);
        status = backlog_pour(&echo->held, listener.take, listener.context, err);
        XXH64_freeState(echo->passed);
        echo->passed = echo->held_hash;
        echo->passed_size = echo->held.size;
        echo->held_hash = NULL;
    }
    echo->is_holding = false;
    forget_held(echo);
    return status;
}

int echo_add(struct echo *echo, const char *bytes, size_t size, struct echo_listener listener,
             struct error *err)
{
    size_t held = echo->is_holding ? MIN(size, (size_t)(echo->passed_size - echo->held.size)) : 0;

    if (held && (backlog_add(&echo->held, bytes, held, err) < 0 ||
                 add_to_hash(&echo->held_hash, bytes, held, err) < 0 ||
                 (echo->held.size == echo->passed_size && echo_end(echo, listener, err) < 0)))
        return -1;
    if (held == size)
        return 0;
    echo->passed_size += (int64_t)(size - held);
    listener.take(listener.context, bytes + held, size - held);
    return add_to_hash(&echo->passed, bytes + held, size - held, err);
}

void echo_rewind(struct echo *echo)
{
    forget_held(echo);
    echo->is_holding = echo->passed_size;
}

void echo_free(struct echo *echo)
{
    forget_held(echo);
    XXH64_freeState(echo->passed);
}
