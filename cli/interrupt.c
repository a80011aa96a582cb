#include "cli/interrupt.h"

#include <semaphore.h>
#include <signal.h>

static atomic_bool pending;
static sem_t signalled;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct remote *running;

static void on_signal(int)
{
    pending = true;
    sem_post(&signalled);
}

/* The main thread may be waiting for a pop, which only another call can end. */
static void *abort_queries(void *unused)
{
    for (;;) {
        sem_wait(&signalled);
        pthread_mutex_lock(&lock);
        if (running && pending)
            remote_signal(running, "abort", NULL, &(struct error){0});
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void interrupt_catch(void)
{
    sigset_t all, before;
    pthread_t thread;

    sem_init(&signalled, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (!pthread_create(&thread, NULL, abort_queries, NULL))
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal}, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool interrupt_pending(void)
{
    return pending;
}

void interrupt_clear(void)
{
    pending = false;
}

void interrupt_aborts(struct remote *consumer)
{
    pthread_mutex_lock(&lock);
    running = consumer;
    pthread_mutex_unlock(&lock);
}
