/* A task's process, with its pipes and its door, as a source and a sink of packets. The dispatcher
 * has one for each local task, and a warden for its confined one. */
#pragma once

#include "grid/wire/fields.h"

/* A farm sends a task no more input than this until it has been TAKEN. */
#define INPUT_WINDOW ((size_t)256 << 10)
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN, EXIT_NOT_FOUND, EXIT_SIGNALLED };

/* Gets DATA, STDERR, TAKEN, CALL and HANG_UP; and last EXIT, for which it must free the child. */
typedef void child_sink(void *context, struct packet packet);

struct child_terms {
    struct fields words;
    int64_t number, count; /* which its environment tells it; `count` may be 0 for unknown */
    child_sink *sink;
    void *context;
};

/* The process leads a group of its own. If it cannot be started, errno says why. */
struct child *child_start(struct child_terms terms, struct error *err);
/* Takes DATA, DONE, CALL, HANG_UP and TERMINATE. */
void child_take(struct child *child, struct packet packet);
/* Leaves its output unread meanwhile. */
void child_pause(struct child *child, bool paused);
int child_pid(const struct child *child);
/* Kills what is left of it. */
void child_free(struct child *child);

/* What a shell exits with for this errno of a program that it cannot start. */
static inline int child_status_for(int cause)
{
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
