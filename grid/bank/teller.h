/* A farm's or an engine's way to the bank. It asks for its meters again whenever the bank is back.
 */
#pragma once

#include "grid/link/link.h"
#include "grid/wire/stream.h"

struct charge_terms {
    int64_t secret, rate;
    const char *payer, *payee, *work;
};

/* Start with it zeroed but for the first two. */
struct charge {
    /* `why_not` is NULL once it is paid for. It is called from the loop, and may end the charge. */
    void (*hear)(void *context, const char *why_not);
    void *context;
    uint32_t number; /* 0 while it has not begun */
    bool is_asked;
    struct buffer terms;
};

/* There is one for the process. */
int teller_start(const struct member *member, struct error *err);
void teller_stop(void);
int charge_begin(struct charge *charge, struct charge_terms terms, struct error *err);
void charge_end(struct charge *charge); /* accepts one that has not begun */

/* Whether a bank answers. It waits, and needs no loop. */
bool teller_finds_bank(const struct member *member);
