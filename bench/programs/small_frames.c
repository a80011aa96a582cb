/* small_frames PRODUCERS ROWS COMMAND: publishes each row alone, from that many producers in turn.
 * It prints the seconds that this took, and runs the command while they hold the rows. */
#include "bench/programs/workload.h"

int main(int argc, char **argv)
{
    require(argc == 4, "usage");

    long count = strtol(argv[1], NULL, 10), rows = strtol(argv[2], NULL, 10);
    RGMAPrimaryProducer **producers = calloc((size_t)count, sizeof *producers);
    int64_t start = clock_monotonic();
    char text[STATEMENT_SIZE];

    require(producers, "memory");
    for (long i = 0; i < count; i++)
        producers[i] = sample_producer();
    for (long i = 0; i < rows; i++)
        MUST(RGMAPrimaryProducer_insert(producers[i % count], sample_statement(i, text), 0,
                                        &exception));
    printf("%g\n", seconds_since(start));
    fflush(stdout);
    require(system(argv[3]) == 0, argv[3]);
    for (long i = 0; i < count; i++)
        MUST(RGMAPrimaryProducer_destroy(producers[i], &exception));
    free((void *)producers);
    return 0;
}
