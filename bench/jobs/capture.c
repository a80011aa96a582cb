/* capture calls|threads|init: prints the nanoseconds that an instrumented call takes, that a new
 * thread's first event takes, or that MPI_Init takes. Build it with -finstrument-functions. */
#include <grmtrace.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define PLAIN __attribute__((no_instrument_function))

enum { CALLS = 10000000, THREADS = 64 };

static pthread_barrier_t recorded, finished;
static double first_events;

PLAIN static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

__attribute__((noinline)) static void leaf(void)
{
    __asm__ volatile("");
}

/* It stays, so that the next cannot take over its ring. */
PLAIN static void *record_once(void *unused)
{
    double start = now();

    GRM_MARK("first");
    first_events += now() - start;
    pthread_barrier_wait(&recorded);
    pthread_barrier_wait(&finished);
    return unused;
}

PLAIN int main(int argc, char **argv)
{
    double start = now();

    if (argc == 2 && !strcmp(argv[1], "calls")) {
        for (int i = 0; i < CALLS; i++)
            leaf();
        printf("%.2f\n", (now() - start) / CALLS);
    } else if (argc == 2 && !strcmp(argv[1], "threads")) {
        GRM_MARK("main");
        pthread_barrier_init(&recorded, NULL, 2);
        pthread_barrier_init(&finished, NULL, THREADS + 1);
        for (int i = 0; i < THREADS; i++) {
            pthread_create(&(pthread_t){0}, NULL, record_once, NULL);
            pthread_barrier_wait(&recorded);
        }
        pthread_barrier_wait(&finished);
        printf("%.0f\n", first_events / THREADS);
    } else {
        MPI_Init(&argc, &argv);
        printf("%.0f\n", now() - start);
        MPI_Finalize();
    }
    return 0;
}
