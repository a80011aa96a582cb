/* All that a monitor needs to know of its job. It holds a secret, so it travels in the environment
 * and never on a command line. */
#pragma once

#include "common/base/array.h"
#include "common/base/buffer.h"
#include "librgma/site.h"

#include <stdint.h>

enum delivery {
    DELIVER_LIVE,
    DELIVER_ON_REQUEST,
    DELIVER_HOLDING, /* on request, and the processes stand still meanwhile */
};

typedef ARRAY(const char *) text_list;

/* Whatever is not set is NULL, or 0. */
struct ticket {
    const char *job;
    text_list urls; /* of one server, in the order to try them */
    const char *token, *pin, *ca_folder;
    const char *spool;            /* the folder for rows that cannot reach the server */
    text_list included, excluded; /* patterns of functions */
    int64_t run;                  /* tells this run's spool files from an earlier one's */
    int64_t epoch;      /* if the server is on the host where the job began: that host's, for all */
    int64_t period;     /* between a monitor's sweeps */
    int64_t delivery;   /* of enum delivery */
    int64_t is_private; /* the server is this run's own */
    int64_t is_home;    /* the monitor runs beside grm, and as long as the command does */
};

void ticket_write(const struct ticket *ticket, struct buffer *out);
/* Fills a zeroed ticket with pointers into `text`, which it changes. */
int ticket_read(struct ticket *ticket, char *text, struct error *err);

/* With no token in the ticket, a site's server is called with the user's own credentials. */
const struct site *ticket_site(const struct ticket *ticket, size_t url, struct error *err);
