/* The rules of the currency. Amounts are millionths of a credit, and times are nanoseconds on the
 * caller's clock. A balance changes only by an entry, so the entries explain every balance. */
#pragma once

#include "common/base/error.h"
#include "common/base/map.h"

#include <stdint.h>

#define CREDIT INT64_C(1000000)
/* Of a cap, or a price. */
#define MAX_CREDITS 1e9

struct account {
    const char *subject;
    int64_t cap; /* negative for one who is no member now */
    int64_t allowance, earnings;
    int64_t reserved; /* of those two, for work that is running */
    int64_t topped_up;
};

/* It adds to the subject's two balances, and to the payee's earnings. A top-up has no payee; in a
 * charge the three amounts add up to 0. */
struct entry {
    int64_t time;
    struct account *subject, *payee;
    int64_t allowance, earnings, paid;
    const char *work;
};

/* Start with it zeroed but for the first four. */
struct accounts {
    int64_t period, top_up_interval;
    void (*record)(void *context, const struct entry *entry);
    void *context;
    struct map by_subject;
};

struct account *account_obtain(struct accounts *accounts, const char *subject, struct error *err);
/* NULL unless the subject is a member. */
struct account *account_of_member(const struct accounts *accounts, const char *subject);
/* For entries that were recorded before. */
void entry_apply(const struct entry *entry);
/* Brings each member's allowance to its cap, once in each interval. */
void accounts_top_up(struct accounts *accounts, int64_t now);

/* One task's cost. The price of a period is set aside before it begins, and what was used of it is
 * charged afterwards. So no balance goes below zero, and a crash charges nothing twice. Start with
 * it zeroed but for the first four. */
struct meter {
    struct account *payer, *payee;
    int64_t rate; /* for a minute */
    const char *work;
    int64_t reserved, since;
    bool is_funded, is_running;
};

/* Whether the next period is paid for. */
bool meter_fund(struct accounts *accounts, struct meter *meter);
/* It must be funded. */
void meter_start(struct meter *meter, int64_t now);
/* Charges for each period that has passed. Returns whether it is still running. */
bool meter_advance(struct accounts *accounts, struct meter *meter, int64_t now);
/* Charges for the time until now, and frees the rest. */
void meter_stop(struct accounts *accounts, struct meter *meter, int64_t now);
