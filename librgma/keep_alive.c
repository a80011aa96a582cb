#include "librgma/keep_alive.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "librgma/forks.h"

#include <signal.h>
#include <stdlib.h>

#define PATIENCE (5 * SECOND)
/* So a secondary producer is back this soon after its server, at the latest. */
#define LONGEST_SILENCE_ALONE (5 * SECOND)

/* The shared lock guards these. */
static struct list remotes = {&remotes, &remotes};
static const struct remote *in_use;
static bool running, exiting;
static _Atomic unsigned forks_seen;
static int64_t next_round;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static int64_t due_time(const struct remote *remote)
{
    int64_t silence = remote->interval / 3;

    return remote->last_call +
           (remote->works_alone ? MIN(silence, LONGEST_SILENCE_ALONE) : silence);
}

/* A remote whose lock is taken is making a call anyway. */
static void show_sign_of_life(struct remote *remote)
{
    struct request request = {remote->creation.servlet, "showSignOfLife", .patience = PATIENCE};
    struct reply reply = {0};
    struct error err;

    remote->last_call = clock_monotonic();
    if (!remote->works_alone && remote->id >= 0) {
        request_send(&request, remote->site, remote->id, &reply, &err);
    } else if (remote->works_alone && pthread_mutex_trylock(&remote->lock) == 0) {
        remote_call(remote, request, &reply, &err);
        pthread_mutex_unlock(&remote->lock);
    }
    reply_free(&reply);
}

/* The remote in use cannot leave the list, so the walk goes on from it. */
static void make_round(void)
{
    next_round = INT64_MAX;
    for (struct list *link = remotes.next; link != &remotes && !exiting; link = link->next) {
        struct remote *remote = LIST_MEMBER(link, struct remote, link);

        if (due_time(remote) <= clock_monotonic()) {
            in_use = remote;
            shared_unlock();
            show_sign_of_life(remote);
            shared_lock();
            in_use = NULL;
            pthread_cond_broadcast(&changed);
        }
        next_round = MIN(next_round, MAX(due_time(remote), clock_monotonic() + 100 * MILLISECOND));
    }
}

static void *run(void *unused)
{
    shared_lock();
    while (!list_empty(&remotes) && !exiting) {
        struct timespec until = clock_timespec(next_round);

        if (pthread_cond_clockwait(&changed, &shared_mutex, CLOCK_MONOTONIC, &until) != 0)
            make_round();
    }
    running = false;
    shared_unlock();
    return unused;
}

/* Needs the lock. A child has its parent's list, but not its thread. */
static void notice_fork(void)
{
    if (forks_seen == fork_count())
        return;
    forks_seen = fork_count();
    running = false;
    in_use = NULL;
    changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

/* OpenSSL frees its state when the program exits, and a call must not be using it then. */
static void stop_at_exit(void)
{
    struct timespec until = clock_timespec(clock_monotonic() + SECOND);

    shared_lock();
    notice_fork();
    exiting = true;
    while (in_use && pthread_cond_clockwait(&changed, &shared_mutex, CLOCK_MONOTONIC, &until) == 0)
        continue;
    shared_unlock();
}

/* Needs the lock. The thread takes none of the program's signals. */
static void start(void)
{
    static bool stops_at_exit;
    sigset_t all, saved;
    pthread_t thread;

    notice_fork();
    if (running || list_empty(&remotes))
        return;
    stops_at_exit = stops_at_exit || atexit(stop_at_exit) == 0;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &saved);
    if ((running = pthread_create(&thread, NULL, run, NULL) == 0))
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

/* A server that gives no interval has no use for these signs of life either. */
int keep_alive_add(struct remote *remote, struct error *err)
{
    if (!remote->interval)
        return 0;
    shared_lock();
    list_append(&remotes, &remote->link);
    start();
    if (due_time(remote) < next_round) {
        next_round = due_time(remote);
        pthread_cond_broadcast(&changed);
    }

    int status = running ? 0 : error_temporary(err, "cannot start a thread");
    shared_unlock();
    return status;
}

void keep_alive_remove(struct remote *remote)
{
    shared_lock();
    notice_fork();
    while (in_use == remote)
        pthread_cond_wait(&changed, &shared_mutex);
    if (remote->link.next)
        list_remove(&remote->link);
    if (list_empty(&remotes))
        pthread_cond_broadcast(&changed);
    shared_unlock();
}

void keep_alive_resume(void)
{
    if (forks_seen == fork_count())
        return;
    shared_lock();
    start();
    shared_unlock();
}
