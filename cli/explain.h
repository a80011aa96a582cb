/* Tells the user what went wrong, where, and what may have been meant. */
#pragma once

#include "cli/session.h"

/* How a message begins to say where in a statement its fault is. */
#define PLACE " (at character "

/* `text` is the command, or NULL. */
void explain_failure(const struct session *session, const char *text, struct error *err);

/* Finds the name that is most like a mistyped one. `name` stays empty if none is near. */
struct nearest {
    const char *typed;
    size_t size, distance;
    char name[TABLE_MAX_NAME + 1];
};

void nearest_consider(struct nearest *nearest, const char *name, size_t size);
