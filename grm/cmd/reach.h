/* Lets a job's processes on other hosts reach its server. */
#pragma once

#include "grm/cmd/command.h"
#include "grm/link/ticket.h"

/* Whether the command may start processes elsewhere. */
bool reach_is_needed(const struct options *options);

/* Start with it zeroed. */
struct reach {
    const struct site *site;
    struct buffer ticket; /* for monitors elsewhere */
    int64_t token_id;     /* 0 unless it was made for this job */
};

/* `home` is the ticket of this host's monitor. Whatever fails, there is a ticket to spool by.
 * A server that `answers` is asked for a token, since the user's own credentials may not be on
 * every host. */
void reach_prepare(struct reach *reach, const struct ticket *home, const struct site *site,
                   bool answers, const char *listen);
/* Revokes the token. */
void reach_end(struct reach *reach);
