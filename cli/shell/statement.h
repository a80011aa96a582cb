/* Where a command ends. SQL may span lines and end with a semicolon, but needs neither. */
#pragma once

#include "cli/session.h"

/* Gathers lines into commands, and runs them. Start with it zeroed but for `session`. */
struct gatherer {
    struct session *session;
    struct buffer text; /* of SQL that has not run yet */
    size_t scanned;     /* that much of it has no semicolon */
    int depth;          /* of parentheses there */
    bool has_select, has_body, dangles, in_quotation, failed;
};

/* Runs each command that the line completes for certain. */
void gatherer_add(struct gatherer *self, const char *line);
/* Whether what waits could be a whole statement. A `typed` SELECT also needs its FROM. */
bool gatherer_is_whole(const struct gatherer *self, bool typed);
/* Runs what waits, if anything does. */
void gatherer_finish(struct gatherer *self);
void gatherer_discard(struct gatherer *self);
