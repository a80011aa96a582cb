/* The process that alone writes the accounts. A meter runs while both its payer and its payee ask
 * for it, on the same terms, so neither can be charged or paid on the other's word. */
#pragma once

#include "grid/link/member.h"

struct bank_terms {
    const char *caps_path;
    int64_t period, top_up_interval;
};

/* Serves it from the event loop. */
int bank_start(const struct member *member, struct bank_terms terms, struct error *err);
void bank_stop(void);
