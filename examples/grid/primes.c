/* A computation to upload: it counts the primes below a limit, and writes them to primes.txt.
 *
 *     rgma-grid engine &
 *     rgma-grid submit build/examples/grid/primes 1000000
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long limit = argc == 2 ? strtol(argv[1], NULL, 10) : 0, count = 0;
    bool *has_factor = limit > 0 ? calloc((size_t)limit, sizeof *has_factor) : NULL;
    FILE *out = has_factor ? fopen("primes.txt", "w") : NULL;

    for (long n = 2; out && n < limit; n++) {
        if (has_factor[n])
            continue;
        count++;
        fprintf(out, "%ld\n", n);
        for (long multiple = 2 * n; multiple < limit; multiple += n)
            has_factor[multiple] = true;
    }
    free(has_factor);
    if (!out || fclose(out)) {
        fputs("Usage: primes LIMIT, in a folder where it can write\n", stderr);
        return EXIT_FAILURE;
    }
    printf("%ld primes below %ld\n", count, limit);
    return EXIT_SUCCESS;
}
