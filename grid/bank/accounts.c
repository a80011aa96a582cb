#include "grid/bank/accounts.h"

#include "common/base/clock.h"
#include "common/base/number.h"

#include <string.h>

struct account *account_obtain(struct accounts *accounts, const char *subject, struct error *err)
{
    size_t size = strlen(subject) + 1;
    struct account *account =
        map_obtain(&accounts->by_subject, subject, size, sizeof *account + size);

    if (!account)
        error_no_memory(err);
    else if (!account->subject)
        *account = (struct account){memcpy(account + 1, subject, size), -1, .topped_up = -1};
    return account;
}

struct account *account_of_member(const struct accounts *accounts, const char *subject)
{
    struct account *account = map_find(&accounts->by_subject, subject, strlen(subject) + 1);

    return account && account->cap >= 0 ? account : NULL;
}

void entry_apply(const struct entry *entry)
{
    entry->subject->allowance += entry->allowance;
    entry->subject->earnings += entry->earnings;
    if (entry->payee)
        entry->payee->earnings += entry->paid;
    else
        entry->subject->topped_up = entry->time;
}

static void enter(struct accounts *accounts, struct entry entry)
{
    entry_apply(&entry);
    accounts->record(accounts->context, &entry);
}

/* Even one of nothing is entered, or a restart would give a second in the same interval. A lower
 * cap leaves what has been set aside. */
void accounts_top_up(struct accounts *accounts, int64_t now)
{
    int64_t interval = accounts->top_up_interval;

    MAP_EACH (struct account, account, &accounts->by_subject) {
        int64_t wanted = MAX(account->cap, account->reserved - account->earnings);

        if (account->cap >= 0 &&
            (account->topped_up < 0 || now / interval > account->topped_up / interval))
            enter(accounts, (struct entry){now, account, .allowance = wanted - account->allowance});
    }
}

static int64_t cost_of(const struct meter *meter, int64_t time)
{
    __int128 cost = ((__int128)meter->rate * time + 60 * SECOND - 1) / (60 * SECOND);

    return (int64_t)MIN(cost, INT64_MAX);
}

bool meter_fund(struct accounts *accounts, struct meter *meter)
{
    struct account *payer = meter->payer;
    int64_t cost = cost_of(meter, accounts->period);

    if (!meter->is_funded && payer->cap >= 0 &&
        cost <= payer->allowance + payer->earnings - payer->reserved) {
        payer->reserved += meter->reserved = cost;
        meter->is_funded = true;
    }
    return meter->is_funded;
}

void meter_start(struct meter *meter, int64_t now)
{
    meter->since = now;
    meter->is_running = true;
}

void meter_stop(struct accounts *accounts, struct meter *meter, int64_t now)
{
    struct account *payer = meter->payer;
    int64_t cost =
        meter->is_running ? MIN(cost_of(meter, MAX(now - meter->since, 0)), meter->reserved) : 0;
    int64_t from_allowance = MIN(cost, payer->allowance);

    payer->reserved -= meter->reserved;
    meter->reserved = 0;
    meter->is_funded = meter->is_running = false;
    if (cost)
        enter(accounts, (struct entry){now, payer, meter->payee, -from_allowance,
                                       from_allowance - cost, cost, meter->work});
}

bool meter_advance(struct accounts *accounts, struct meter *meter, int64_t now)
{
    while (meter->is_running && now - meter->since >= accounts->period) {
        int64_t end = meter->since + accounts->period;

        meter_stop(accounts, meter, end);
        if (meter_fund(accounts, meter))
            meter_start(meter, end);
    }
    return meter->is_running;
}
