/* Drives the bank's accounts on a simulated clock, with its default period and top-up, and prints
 * how long jobs wait: the time from their arrival to their end, less the time that they ran.
 *
 * Each node has one core, at a credit a minute. Jobs take 30 minutes on average, and arrive at
 * random so as to fill 80% of the nodes. As with real engines, the oldest job that can be paid for
 * gets a free node, and one that can be paid for no longer stands still there, for an hour at most.
 */
#include "common/base/clock.h"
#include "grid/bank/accounts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 32, USERS = 30, JOBS = 1980, RUNS = 200, GROUPS = 10, OWNERS = 16 };
#define PERIOD (10 * SECOND)
#define HOUR (3600 * SECOND)
#define MEAN_LENGTH (1800 * SECOND)

struct job {
    int user;
    int64_t arrival, length, left, halted;
    bool is_placed;
    struct meter meter;
};

struct world {
    struct accounts accounts;
    struct account *users[USERS + 1]; /* the last is the site */
    int owners[NODES];
    struct job jobs[JOBS], *running[NODES];
    int first_open, ended;
    double *waits; /* each user's sum, in minutes */
};

static void record(void *, const struct entry *)
{
}

static int64_t exponential(double mean)
{
    return (int64_t)(-log(1 - drand48()) * mean);
}

/* Every user has as many jobs, in a random order. */
static void draw_jobs(struct world *world)
{
    int64_t time = 0;

    for (int i = 0; i < JOBS; i++) {
        int64_t length = exponential(MEAN_LENGTH) / PERIOD * PERIOD + PERIOD;
        int other = (int)(drand48() * (i + 1));

        time += exponential((double)MEAN_LENGTH / NODES / 0.8);
        world->jobs[i] = (struct job){0, time, length, .left = length};
        world->jobs[i].user = world->jobs[other].user;
        world->jobs[other].user = i % USERS;
    }
}

static bool go_on(struct world *world, struct job *job, int64_t now)
{
    if (job->meter.payer == job->meter.payee || job->meter.is_running)
        return true;
    if (meter_fund(&world->accounts, &job->meter))
        meter_start(&job->meter, now);
    return job->meter.is_running;
}

static void place(struct world *world, int node, int64_t now)
{
    while (world->first_open < JOBS && !world->jobs[world->first_open].left)
        world->first_open++;
    for (struct job *job = world->jobs + world->first_open;
         job < world->jobs + JOBS && job->arrival <= now; job++) {
        if (job->is_placed)
            continue;
        job->meter = (struct meter){world->users[job->user], world->users[world->owners[node]],
                                    .rate = CREDIT};
        if ((job->is_placed = go_on(world, job, now))) {
            world->running[node] = job;
            return;
        }
    }
}

static void run_period(struct world *world, int node, int64_t now)
{
    struct job *job = world->running[node];

    if (!go_on(world, job, now)) {
        if ((job->halted += PERIOD) > HOUR) {
            *job = (struct job){job->user, job->arrival, job->length, .left = job->length};
            world->running[node] = NULL;
        }
        return;
    }
    job->halted = 0;
    if ((job->left -= PERIOD)) {
        meter_advance(&world->accounts, &job->meter, now + PERIOD);
        return;
    }
    meter_stop(&world->accounts, &job->meter, now + PERIOD);
    world->waits[job->user] += (double)(now + PERIOD - job->arrival - job->length) / (60 * SECOND);
    world->running[node] = NULL;
    world->ended++;
}

/* Either the caps differ and the site has all nodes, or all have the least cap and some have the
 * nodes. */
static void simulate(bool caps_differ, double waits[USERS])
{
    static struct world world;

    world = (struct world){{PERIOD, HOUR, .record = record}, .waits = waits};
    for (int i = 0; i <= USERS; i++) {
        if (!(world.users[i] =
                  account_obtain(&world.accounts, (char[]){(char)('A' + i), 0}, &(struct error){})))
            abort();
        world.users[i]->cap = 100 * CREDIT * (caps_differ ? 1 + i % GROUPS : 1);
    }
    for (int node = 0; node < NODES; node++)
        world.owners[node] = caps_differ ? USERS : node % OWNERS;
    draw_jobs(&world);
    for (int64_t now = 0; world.ended < JOBS; now += PERIOD) {
        accounts_top_up(&world.accounts, now);
        for (int node = 0; node < NODES; node++) {
            if (!world.running[node])
                place(&world, node, now);
            if (world.running[node])
                run_period(&world, node, now);
        }
    }
    map_free(&world.accounts.by_subject);
}

static double mean_wait(const double *waits, int first, int end, int step)
{
    double sum = 0, users = 0;

    for (int i = first; i < end; i += step, users++)
        sum += waits[i];
    return sum / users / RUNS * USERS / JOBS;
}

int main(void)
{
    double by_cap[USERS] = {}, by_ownership[USERS] = {};

    for (int run = 0; run < RUNS; run++) {
        srand48(run);
        simulate(true, by_cap);
        simulate(false, by_ownership);
    }
    printf("The mean wait in minutes, over %d runs, with a cap of", RUNS);
    for (int group = 0; group < GROUPS; group++)
        printf(" %d: %.2f%s", 100 * (group + 1), mean_wait(by_cap, group, USERS, GROUPS),
               group + 1 < GROUPS ? "," : "\n");

    double owners = mean_wait(by_ownership, 0, OWNERS, 1),
           others = mean_wait(by_ownership, OWNERS, USERS, 1);
    printf("  It is %.0f%% shorter with 1000 than with 100; the published figure is up to 10%%\n",
           100 - 100 * mean_wait(by_cap, GROUPS - 1, USERS, GROUPS) /
                     mean_wait(by_cap, 0, USERS, GROUPS));
    printf(
        "With a cap of 100, it is %.2f for those who own two nodes each, and %.2f for the others\n",
        owners, others);
    printf("  That is %.0f%% shorter; the published figure is up to 14%%\n",
           100 - 100 * owners / others);
    return 0;
}
