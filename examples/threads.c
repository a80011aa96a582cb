/* Counts primes on several threads, and is instrumented by hand.
 *
 *     cc -pthread threads.c $(pkg-config --cflags --libs grmtrace) -o threads
 *     grm run -- ./threads
 */
#include <grmtrace.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

enum { THREADS = 4, PIECES = 40, PIECE_SIZE = 50000 };

static atomic_int next_piece, primes;

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return number > 1;
}

static void *work(void *unused)
{
    for (int piece; (piece = next_piece++) < PIECES;) {
        int found = 0;

        GRM_BEGIN("search");
        for (int i = 0; i < PIECE_SIZE; i++)
            found += is_prime(piece * PIECE_SIZE + i);
        GRM_END();
        GRM_COUNTER("found", found);
        primes += found;
    }
    GRM_MARK("no work left");
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];

    GRM_BEGIN("count primes");
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    GRM_END();
    printf("There are %d primes below %d.\n", primes, PIECES * PIECE_SIZE);
    return 0;
}
