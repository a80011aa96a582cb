#include "common/base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

/* A login node is shared, and memory is the limit long before this. */
enum { MAX_WIDTH = 16 };

static pthread_once_t started = PTHREAD_ONCE_INIT;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t offered = PTHREAD_COND_INITIALIZER, finished = PTHREAD_COND_INITIALIZER;
static struct list queue = {&queue, &queue};
static size_t width = 1;

/* Called with the lock, which it lets go of meanwhile. */
static void run(struct task *task)
{
    if (task->state == TASK_QUEUED)
        list_remove(&task->link);
    task->state = TASK_RUNNING;
    pthread_mutex_unlock(&lock);
    task->run(task);
    pthread_mutex_lock(&lock);
    task->state = TASK_DONE;
    pthread_cond_broadcast(&finished);
}

static void run_next_or_wait(pthread_cond_t *news)
{
    if (list_empty(&queue))
        pthread_cond_wait(news, &lock);
    else
        run(LIST_MEMBER(queue.next, struct task, link));
}

static void *work(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;)
        run_next_or_wait(&offered);
    return unused;
}

static void start(void)
{
    cpu_set_t allowed;
    sigset_t all, before;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread;
         width < MAX_WIDTH && (int)width < cores && !pthread_create(&thread, NULL, work, NULL);
         width++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

size_t pool_width(void)
{
    pthread_once(&started, start);
    return width;
}

void pool_offer(struct task *task)
{
    pthread_once(&started, start);
    pthread_mutex_lock(&lock);
    task->state = TASK_QUEUED;
    list_append(&queue, &task->link);
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&offered);
}

void pool_await(struct task *task)
{
    pthread_mutex_lock(&lock);
    if (task->state < TASK_RUNNING)
        run(task);
    while (task->state != TASK_DONE)
        run_next_or_wait(&finished);
    task->state = TASK_IDLE;
    pthread_mutex_unlock(&lock);
}

void pool_withdraw(struct task *task)
{
    pthread_mutex_lock(&lock);
    if (task->state == TASK_QUEUED)
        list_remove(&task->link);
    while (task->state == TASK_RUNNING)
        pthread_cond_wait(&finished, &lock);
    task->state = TASK_IDLE;
    pthread_mutex_unlock(&lock);
}
