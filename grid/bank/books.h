/* The bank's rows: the ledger in a named store, and the accounts as the ledger leaves them. */
#pragma once

#include "grid/bank/accounts.h"
#include "grid/link/board.h"

struct books {
    struct accounts *accounts;
    struct board ledger, live;
    int64_t entries;
    bool has_lost_entry;
    struct error failure;
};

/* Takes the ledger over from a bank that has died, fills the accounts from it, and has them record
 * their entries here. */
int books_open(struct books *books, const struct member *member, struct accounts *accounts,
               struct error *err);
/* Stores the entries that wait. After a permanent failure the bank must stop. */
int books_save(struct books *books, struct error *err);
/* Call it only while no entry waits. */
int books_show(struct books *books, int64_t address, struct error *err);
void books_close(struct books *books);
